// One step of JACOBI2D on a thread's patch of registers.
#pragma once

#include "../shared/grid.h"
#include "terms.h"

namespace stencils {

struct JacobiStep {
  static constexpr int fields = 1;
  static constexpr const char* cell_cost = "stencil.jacobi_cell_us";
  static constexpr bool any_width = false, plain_pays = true;

  template <class Row, int rows, class HaloExchange, class Border>
  __device__ __forceinline__ void step(Row (&cells)[fields][rows], const HaloExchange& halo, Border border,
                                       int /*t*/) const {
    static_assert(rows % 3 != 2, "the rows that neighbours exchange are not scaled");
    Row(&A)[rows] = cells[0];
    const auto row = [&](int r) { return terms_of(A[r], r % 3 == 1); };
    const auto update = [&](int r, const Terms<Row>& upper, const Terms<Row>& lower) {
      const Row next = means(upper, row(r), lower);
#pragma unroll
      for (int c = 0; c < Row::size; ++c) {
        if (!(border.top(r) || border.bottom(r) || border.left(c) || border.right(c))) A[r][c] = next[c];
      }
    };

    // The first row comes last, so that there is work to do while the edges travel.
    halo.send_up(A[0]);
    const Terms<Row> first = pairs_of(row(0), row(1));
    Terms<Row> upper = first.from_left(), last{};
#pragma unroll
    for (int r = 1; r < rows - 1; ++r) {
      if (r == rows / 2) {
        __syncthreads();
        last = pairs_of(row(rows - 1), terms_of(halo.from_below()));
        halo.send_down(last.values);
      }
      const Terms<Row> lower = pairs_of(row(r), row(r + 1)), next_upper = lower.from_left();
      update(r, upper, lower);
      upper = next_upper;
    }
    __syncthreads();
    update(rows - 1, upper, last);
    update(0, terms_of(halo.from_above()).from_left(), first);
  }
};

// B serves as the second copy, unless its rows need padding.
inline Grid<1> grid_of(Jacobi2d p, Setup& setup) {
  const Fields<1> A{{p.A}, p.n}, B{{p.B}, p.n};
  return {p.n, p.n, {A, B.is_aligned() ? B : padded_copy<1>(p.n, p.n, setup)}};
}

}  // namespace stencils
