// Recurrences as scans. Many lanes share a line, so the time no longer hangs on one long chain of divisions,
// and a few lines are enough to fill the GPU. It takes several times the arithmetic, most of it in double
// precision.
#include "by_scans.h"
#include "in_order.h"

NEEDS(float);  // the scans must be more precise than the data

using namespace stencils;

// Long pieces of a few lines suit rows. Columns want 32 lines, a cache line across, if that leaves enough
// blocks.
using FewLines = ByScans</*lines*/ 8, /*lanes*/ 32, /*segment*/ 11>;
using ManyLines = ByScans</*lines*/ 32, /*lanes*/ 16, /*segment*/ 5>;

PREPARED_RUNG(Adi p, Setup&) {
  const int lines_per_sm = p.n / device_attribute(cudaDevAttrMultiProcessorCount);
  if (lines_per_sm < 20) return [=] { launch_sweeps<FewLines>(p); };

  // Where double precision is slow, a large problem with a block for every SM is better off without scans.
  const bool slow_doubles = device_attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio) > 4;
  if (slow_doubles && p.n > 1000 && lines_per_sm >= InOrder::lines) return [=] { launch_sweeps<InOrder>(p); };
  return [=] { launch_sweeps<FewLines, ManyLines>(p); };
}
