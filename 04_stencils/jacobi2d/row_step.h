// One step of JACOBI2D on the rows that stream through a level.
#pragma once

#include "../shared/strips.h"
#include "terms.h"

namespace stencils {

struct JacobiRowStep {
  static constexpr int fields = 1;
  static constexpr const char* cell_cost = "stencil.jacobi_strip_cell_us";

  // The row that came in last, and the pairs of the row above it.
  template <class Row>
  struct Level {
    Row cells, pairs;
  };

  // The first of every three rows is scaled. So the batch must be a multiple of three.
  template <bool plain, class Row>
  __device__ __forceinline__ void stream(Level<Row>& level, Row (&rows)[fields], int r, Place place) const {
    const Row old = level.cells;
    const Terms<Row> upper{level.pairs, r % 3 != 0}, row = terms_of(old, r % 3 == 1);
    const Terms<Row> lower = pairs_of(row, terms_of(rows[0], r % 3 == 0));
    level = {rows[0], lower.values};
    const Row next = means(upper.from_left(), row, lower);
    const bool stays = !plain && (place.idle || place.i == 1 || place.i == place.height);
#pragma unroll
    for (int c = 0; c < Row::size; ++c)
      rows[0][c] = stays || (c == 0 && place.left) || (c == Row::size - 1 && place.right) ? old[c] : next[c];
  }
};

}  // namespace stencils
