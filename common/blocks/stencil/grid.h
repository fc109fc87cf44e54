// A stencil's two-dimensional arrays in global memory, and the tiles that cover them.
#pragma once

#include "blocks/stencil/patch.h"
#include "blocks/stencil/tiling.h"

namespace stencils {

// The arrays that a stencil updates, all of one shape.
template <int fields>
struct Fields {
  real* at[fields];
};

// A grid of height by width cells, and room for a second copy of it.
template <int fields>
struct Grid {
  int height, width;
  Fields<fields> buffers[2];

  bool is_aligned() const {
    const auto aligned = [&](const real* array) { return rows_are_aligned(array, width); };
    return std::all_of(buffers[0].at, buffers[0].at + fields, aligned) &&
           std::all_of(buffers[1].at, buffers[1].at + fields, aligned);
  }
};

// The tiles of one pass, row by row.
struct Tiles {
  Tiling down, across;

  template <class Shape, int fields>
  static Tiles of(const Grid<fields>& grid, int warps, int steps, int halo_unit = pack_size) {
    // The halo at the sides is rounded up, so that every tile's rows are as aligned as the grid's.
    return {{grid.height, warps * Shape::rows, steps},
            {grid.width, Shape::width, round_up(steps, halo_unit)}};
  }

  __host__ __device__ int count() const { return down.count * across.count; }
};

// How long a pass takes to move the grid in and out of memory, in steps of one warp.
template <class Shape, class Stencil>
double transfer_time(const Grid<Stencil::fields>& grid) {
  return 1.0 * Stencil::transfer_steps * grid.height * grid.width / (Shape::rows * Shape::width);
}

}  // namespace stencils
