// Tiles travel through shared memory while others are advanced. A block no longer needs a second one to cover
// its waits, so its tile can fill the whole SM, and less of it is halo. Small jobs stay with the rung below.
#include "blocks/stencil/register_tiles.h"
#include "blocks/stencil/staged_tiles.h"
#include "patch_step.h"

NEEDS(sm_80);

using namespace stencils;

// 128 by 128 floats, and 168 by 256.
using HalfAnSm = Shape</*rows*/ 16, /*packs*/ 1, /*warps*/ 8, /*blocks_per_sm*/ 2>;
using WholeSm = Shape</*rows*/ 14, /*packs*/ 2, /*warps*/ 12>;

PREPARED_RUNG(Jacobi2d p, Setup& setup) {
  const Job staged = in_staged_tiles<WholeSm>(JacobiStep{}, grid_of(p), p.steps, setup);
  return staged ? staged : in_register_tiles<HalfAnSm>(JacobiStep{}, grid_of(p), p.steps);
}
