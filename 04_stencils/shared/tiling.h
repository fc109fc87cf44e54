// How to cut space into tiles and time into passes, so that a tile can take many steps on its own.
//
// A step needs each cell's neighbours, which a tile lacks at its rim. So every step spoils one more cell at
// each end, and after h steps the outer h cells, the halo, are thrown away. That is why tiles overlap.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "harness/rung.h"

namespace stencils {

// One tile's place along one axis. It starts at cell `first`, and keeps keep_from <= cell < keep_to.
struct TileRange {
  int first, keep_from, keep_to;
  int halo_from;  // nothing that it keeps depends on cells before this one

  __device__ bool keeps(int cell) const { return cell >= keep_from && cell < keep_to; }

  // Bit k tells whether it keeps cell + k, for k < count < 32.
  __device__ unsigned kept_bits(int cell, int count) const {
    const auto bits_before = [&](int end) { return (1U << min(max(end - cell, 0), count)) - 1; };
    return bits_before(keep_to) & ~bits_before(keep_from);
  }
};

// Tiles of `size` cells along an axis of `extent` cells. The ends of the axis need no halo.
struct Tiling {
  Tiling(int extent, int size, int halo)
      : extent(extent),
        size(size),
        count(extent <= size ? 1 : ceil_div(extent - 2 * halo, size - 2 * halo)),
        halo(halo) {}

  // The last tile is moved back until it ends with the axis. So a tile sticks out only if the whole axis is
  // shorter than it, and otherwise a border can only be a tile's first or last cell.
  __device__ TileRange operator[](int tile) const {
    const int first = tile * (size - 2 * halo);
    const int keep_from = tile == 0 ? 0 : first + halo;
    if (tile == count - 1) return {max(extent - size, 0), keep_from, extent, first};
    return {first, keep_from, first + size - halo, first};
  }

  // Two tiles overlap by the halos of both. These count all such cells along the axis, and find the kth.
  __host__ __device__ int overlap_cells() const { return (count - 1) * 2 * halo; }
  __device__ int overlap_cell(int k) const {
    return (k / (2 * halo) + 1) * (size - 2 * halo) + k % (2 * halo);
  }

  int extent, size, count, halo;
};

// Steps, shared evenly among passes. A pass reads one buffer and writes the other, so an even count ends
// where it began. A single pass works in place: see in_place.h.
struct Passes {
  Passes(int steps, int count) : count(count), each(steps / count), spare(steps % count) {}

  int count, each, spare;  // the first `spare` passes take one step more

  __host__ __device__ int steps_in(int pass) const { return each + (pass < spare ? 1 : 0); }
  __host__ __device__ int first_step(int pass) const { return pass * each + (pass < spare ? pass : spare); }
  int longest() const { return steps_in(0); }
  double mean() const { return each + 1.0 * spare / count; }
  bool in_place() const { return count == 1; }
};

constexpr int round_up(int value, int unit) { return ceil_div(value, unit) * unit; }

// Long passes move the data less often, but waste more on halos. `time_of(passes)` estimates the whole job.
// Gives the best passes of at most `longest` steps and their time, which is infinite if there are none.
template <class Estimate>
std::pair<Passes, double> quickest_passes(int steps, int longest, Estimate time_of) {
  std::pair<Passes, double> best{{steps, 1}, INFINITY};
  const auto consider = [&](Passes passes) {
    const double time = time_of(passes);
    if (time < best.second) best = {passes, time};
  };
  if (steps <= longest) consider({steps, 1});
  // Of the even counts that give passes of the same length, only the smallest is tried.
  for (int length = std::min(longest, ceil_div(steps, 2)); length > 0; --length) {
    const Passes passes(steps, 2 * ceil_div(steps, 2 * length));
    consider(passes);
    length = passes.longest();
  }
  return best;
}

}  // namespace stencils
