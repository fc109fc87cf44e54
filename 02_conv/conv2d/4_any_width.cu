// Sixteen bytes at a time, also where a row is no multiple of that. Read skewed_windows.h.
#include "blocks/skewed_windows.h"
#include "conv2d.h"

struct Filter3x3 {
  static constexpr int dimensions = 2;

  // Each row counts as a plane. A window of one pack finds the rows above and below in the L1 cache.
  static constexpr WindowSize window(int nj) { return {nj < narrow_below ? 1 : 4, 1}; }

  template <class At>
  __device__ real operator()(At at) const {
    return filter_3x3([&](int di, int dj) { return at(di, 0, dj); });
  }
};

RUNG(Conv2d p) { filter_in_windows<Filter3x3>(p.A, p.B, p.ni, 1, p.nj); }
