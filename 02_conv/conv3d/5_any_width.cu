// Sixteen bytes at a time, also where a row is no multiple of that. Read skewed_windows.h. Long rows of whole
// packs run as before.
#include "blocks/skewed_windows.h"
#include "register_window.h"

struct Filter3x3x3 {
  static constexpr int dimensions = 3;

  // A filter that leans needs more registers. With 3 planes, three blocks still fit an SM; at a skew of 2
  // only two fit anyway.
  static constexpr WindowSize window(int nk) {
    if (nk < narrow_below) return {3, 1};
    return {skew_of(nk) == 2 ? 4 : 3, window_rows<pack_size>};
  }

  template <class At>
  __device__ real operator()(At at) const {
    return filter_3x3x3(at);
  }
};

RUNG(Conv3d p) {
  if (p.nk >= narrow_below && rows_are_aligned(p.A, p.nk)) return launch<pack_size>(p);
  filter_in_windows<Filter3x3x3>(p.A, p.B, p.ni, p.nj, p.nk);
}
