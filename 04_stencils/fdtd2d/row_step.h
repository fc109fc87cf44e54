// One step of FDTD-2D on the rows that stream through a level. A row's electric field can be updated as it
// comes in, but its hz needs the new ey of the next row.
#pragma once

#include "../shared/strips.h"
#include "fdtd2d.h"

namespace stencils {

struct FdtdRowStep {
  static constexpr int fields = 3;
  static constexpr const char* cell_cost = "stencil.fdtd_strip_cell_us";
  const real* fict;

  // The row that came in last, with the new ex and ey, and the old hz.
  template <class Row>
  struct Level {
    Row ex, ey, hz;
  };

  template <bool plain, class Row>
  __device__ __forceinline__ void stream(Level<Row>& level, Row (&rows)[fields], int /*r*/,
                                         Place place) const {
    Level<Row> above = level;
    level = {rows[0], rows[1], rows[2]};
    const bool idle = !plain && place.idle, top = !plain && place.i == 0;
    const bool bottom = !plain && place.i == place.height;
    const real source = fict[place.t];
#pragma unroll
    for (int c = 0; c < Row::size; ++c) {
      const real ex = fma(-e_rate, level.hz[c] - left_of(level.hz, c), level.ex[c]);
      const real ey = fma(-e_rate, level.hz[c] - above.hz[c], level.ey[c]);
      level.ex[c] = idle || (c == 0 && place.left) ? level.ex[c] : ex;
      level.ey[c] = idle ? level.ey[c] : top ? source : ey;
      const real curl = right_of(above.ex, c) - above.ex[c] + level.ey[c] - above.ey[c];
      const real hz = fma(-h_rate, curl, above.hz[c]);
      above.hz[c] = idle || bottom || (c == Row::size - 1 && place.right) ? above.hz[c] : hz;
    }
    rows[0] = above.ex, rows[1] = above.ey, rows[2] = above.hz;
  }
};

using Strips = Shape</*rows*/ 2, /*vecs*/ 2, /*warps*/ 4>;        // 256 floats wide
using NarrowStrips = Shape</*rows*/ 4, /*vecs*/ 1, /*warps*/ 4>;  // 128

}  // namespace stencils
