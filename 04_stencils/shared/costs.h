// The constants, fitted by `make tune`, from which the host estimates the time of two-dimensional tiles.
#pragma once

#include "device/tuning.h"
#include "grid.h"

namespace stencils {

template <class Shape, class Stencil>
struct Costs {
  const int sms = device_attribute(cudaDevAttrMultiProcessorCount);
  const double& cell_us = tuned(Stencil::cell_cost);                   // for one SM to update one cell
  const double& low_grid_cell_us = tuned("stencil.low_grid_cell_us");  // extra, if tiles stick out below
  const double& launch_us = tuned("stencil.launch_us");
  const double& megabyte_us = tuned("stencil.megabyte_us");  // to move it to or from memory

  // Register tiles: what lasts as long as so many steps of a warp,
  const double& barrier_steps = tuned("stencil.barrier_steps");
  const double& load_store_steps = tuned("stencil.load_store_steps");
  // how much of the loads and stores a second block fails to hide, in the first wave and in later ones,
  const double& exposed_first = tuned("stencil.exposed_first");
  const double& exposed_later = tuned("stencil.exposed_later");
  // the width of a tile, in threads, at which poor coalescing doubles them,
  const double& uncoalesced_threads = tuned("stencil.uncoalesced_threads");
  // and the slowdown of a step by rows that are not aligned, and by sides that pass through shared memory.
  const double& unaligned_factor = tuned("stencil.unaligned_factor");
  const double& shared_sides_factor = tuned("stencil.shared_sides_factor");

  // Strips: how many steps it takes to hand a row on, and the slowdown by idle levels and against a copy.
  const double& hand_on_steps = tuned("stencil.hand_on_steps");
  const double& idle_level_factor = tuned("stencil.idle_level_factor");
  const double& strip_memory_factor = tuned("stencil.strip_memory_factor");

  double warp_step_us() const { return cell_us * Shape::rows * Shape::width; }

  // To move the grid in and out of memory once.
  double transfer_us(const Grid<Stencil::fields>& grid) const {
    return 2.0 * Stencil::fields * sizeof(real) * grid.height * grid.width / 1e6 * megabyte_us;
  }
};

}  // namespace stencils
