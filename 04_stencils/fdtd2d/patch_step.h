// One step of FDTD-2D on a thread's patch of registers. Each field is updated in place, as in the plain
// loops. A warp needs one row of hz from the warp above, and then one row of the new ey from the warp below.
#pragma once

#include "blocks/stencil/grid.h"
#include "fdtd2d.h"

namespace stencils {

struct FdtdStep {
  static constexpr int fields = 3;
  static constexpr int transfer_steps =
      27;  // 24 bytes, at 11 instructions a byte, over 10 instructions a step
  const real* fict;

  template <class Row, int rows, class Edges, class Border>
  __device__ __forceinline__ void step(Row (&cells)[fields][rows], const Edges& edges, Border border,
                                       int t) const {
    Row(&ex)[rows] = cells[0], (&ey)[rows] = cells[1], (&hz)[rows] = cells[2];
    const real source = border.top(0) ? fict[t] : 0;
    const auto update_e = [&](int r, const Row& hz_above) {
#pragma unroll
      for (int c = 0; c < Row::columns; ++c) {
        ey[r][c] = border.top(r) ? source : ey[r][c] - e_rate * (hz[r][c] - hz_above[c]);
        const real new_ex = fma(-e_rate, hz[r][c] - hz[r].left_of(c), ex[r][c]);
        if (!border.left(c)) ex[r][c] = new_ex;
      }
    };
    const auto update_h = [&](int r, const Row& ey_below) {
#pragma unroll
      for (int c = 0; c < Row::columns; ++c) {
        const real curl = ex[r].right_of(c) - ex[r][c] + ey_below[c] - ey[r][c];
        if (!(border.bottom(r) || border.right(c))) hz[r][c] -= h_rate * curl;
      }
    };

    // The rows that need an edge come last, so that there is work to do while it travels.
    edges.send_down(hz[rows - 1]);
#pragma unroll
    for (int r = 1; r < rows; ++r) update_e(r, hz[r - 1]);
    __syncthreads();
    update_e(0, edges.from_above());

    edges.send_up(ey[0]);
#pragma unroll
    for (int r = 0; r < rows - 1; ++r) update_h(r, ey[r + 1]);
    __syncthreads();
    update_h(rows - 1, edges.from_below());
  }
};

inline Grid<3> grid_of(Fdtd2d p, Setup& setup) {
  const Fdtd2d next = second_copy(p, setup);
  return {p.nx, p.ny, {{{p.ex, p.ey, p.hz}}, {{next.ex, next.ey, next.hz}}}};
}

}  // namespace stencils
