// The rung below, tuned. Neighbouring cells share their sums, long tiles multiply only once in many steps,
// tiles come and go in coalesced accesses, and the host picks the length of the tiles and of the passes.
#include "warp_tiles.h"

using namespace stencils;

// Long tiles waste less on halos. Short ones spread a short array over more warps.
PREPARED_RUNG(Jacobi1d p, Setup&) {
  if (p.steps == 0) return [] {};
  std::optional<Plan> in_short = in_warp_tiles</*vecs*/ 4>("jacobi1d.short_tiles", p);
  if (!in_short) in_short = in_warp_tiles</*vecs*/ 4, /*sticks_out*/ true>("jacobi1d.short_tiles", p);
  return quickest({in_short, in_warp_tiles</*vecs*/ 16>("jacobi1d.long_tiles", p)});
}
