// One step of FDTD-2D on a thread's patch of registers. Each field is updated in place, as in the plain
// loops. A patch needs hz from above and from the left, and then the new ey from below and ex from the right.
#pragma once

#include "../shared/grid.h"
#include "fdtd2d.h"

namespace stencils {

struct FdtdStep {
  static constexpr int fields = 3;
  static constexpr const char* cell_cost = "stencil.fdtd_cell_us";
  static constexpr bool any_width = true;
  // With floats, the plain kernel has fewer instructions but loses more time at the load of fict.
  static constexpr bool plain_pays = std::is_same_v<real, double>;
  const real* fict;

  template <class Row, int rows, class HaloExchange, class Border>
  __device__ __forceinline__ void step(Row (&cells)[fields][rows], const HaloExchange& halo, Border border,
                                       int t) const {
    Row(&ex)[rows] = cells[0], (&ey)[rows] = cells[1], (&hz)[rows] = cells[2];
    const real source = border.top(0) ? fict[t] : 0;
    // The cells that need an edge come last, so that there is work to do while it travels.
    const auto update_e = [&](bool at_edge) {
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        const Row hz_above = r > 0 ? hz[r - 1] : at_edge ? halo.from_above() : Row{};
#pragma unroll
        for (int c = 0; c < Row::size; ++c) {
          if (at_edge != (r == 0 || (HaloExchange::sides_in_shared && c == 0))) continue;
          ey[r][c] = border.top(r) ? source : ey[r][c] - e_rate * (hz[r][c] - hz_above[c]);
          const real new_ex = fma(-e_rate, hz[r][c] - halo.left(hz, r, c), ex[r][c]);
          if (!border.left(c)) ex[r][c] = new_ex;
        }
      }
    };
    const auto update_h = [&](bool at_edge) {
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        const Row ey_below = r + 1 < rows ? ey[r + 1] : at_edge ? halo.from_below() : Row{};
#pragma unroll
        for (int c = 0; c < Row::size; ++c) {
          if (at_edge != (r == rows - 1 || (HaloExchange::sides_in_shared && c == Row::size - 1))) continue;
          const real curl = halo.right(ex, r, c) - ex[r][c] + ey_below[c] - ey[r][c];
          if (!(border.bottom(r) || border.right(c))) hz[r][c] -= h_rate * curl;
        }
      }
    };

    halo.send_down(hz[rows - 1]);
    halo.send_right(hz);
    update_e(false);
    __syncthreads();
    update_e(true);

    halo.send_up(ey[0]);
    halo.send_left(ex);
    update_h(false);
    __syncthreads();
    update_h(true);
  }
};

// Up to 16384 floats of each field. A block of half as many warps leaves room for a second one on the SM.
using Patches = Shape</*rows*/ 8, /*vecs*/ 1, /*warps*/ 16>;

inline Grid<3> grid_of(Fdtd2d p, Setup& setup) {
  return {p.nx, p.ny, {{{p.ex, p.ey, p.hz}, p.ny}, padded_copy<3>(p.nx, p.ny, setup)}};
}

}  // namespace stencils
