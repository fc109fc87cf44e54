// Recurrences as scans. Many lanes share a line, so the time no longer hangs on one long chain of divisions,
// and a few lines are enough to fill the GPU. It takes several times the arithmetic, most of it in double
// precision.
#include "by_scans.h"
#include "in_order.h"
#include "relay.h"

using namespace stencils;

// A row takes a warp. Columns want a cache line across, if that leaves a block for most SMs. Tiles must fit
// 48 KB, and in a relay they should be long, so that few blocks wait for each other.
constexpr bool floats = std::is_same_v<real, float>;
using Rows = ByScans</*lines*/ 4, /*lanes*/ 32, /*segment*/ 11>;
template <int lines>
using Columns = ByScans<lines, /*lanes*/ 256 / lines, /*segment*/ floats ? 11 : 7>;
using RelayedColumns = ByScans</*lines*/ 16, /*lanes*/ 16, /*segment*/ floats ? 15 : 7>;

PREPARED_RUNG(Adi p, Setup& setup) {
  const int lines_per_sm = ceil_div(p.n, device_attribute(cudaDevAttrMultiProcessorCount));
  if (lines_per_sm <= 8) return [=] { launch_sweeps<Rows, Columns<8>>(p); };
  if (lines_per_sm <= 16) return [=] { launch_sweeps<Rows, Columns<16>>(p); };
  if (lines_per_sm <= 32) return [=] { launch_sweeps<Rows, Columns<32>>(p); };

  // Where double precision is slow, a large problem with a block for every SM is better off without scans.
  const bool slow_doubles = device_attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio) > 4;
  if (slow_doubles && p.n > 1000) return [=] { launch_sweeps<InOrder>(p); };
  return with_relay<Rows, RelayedColumns>(p, setup);
}
