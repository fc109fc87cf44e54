// Tiles travel through shared memory while others are advanced. A block no longer needs a second one to cover
// its waits, so its tile can fill the whole SM, and less of it is halo. Small jobs stay with the rung below.
#include "blocks/stencil/register_tiles.h"
#include "blocks/stencil/staged_tiles.h"
#include "patch_step.h"

NEEDS(sm_80);

using namespace stencils;

// At most 144 by 128 floats, 128 by 128, and 168 by 256.
using OneWave = Shape</*rows*/ 12, /*packs*/ 1, /*warps*/ 12>;
using HalfAnSm = Shape</*rows*/ 16, /*packs*/ 1, /*warps*/ 8, /*blocks_per_sm*/ 2>;
using WholeSm = Shape</*rows*/ 14, /*packs*/ 2, /*warps*/ 12>;

PREPARED_RUNG(Jacobi2d p, Setup& setup) {
  // A grid with no more than a tile for each SM is shared out more evenly in shorter patches.
  const int cells_per_sm = p.n * p.n / device_attribute(cudaDevAttrMultiProcessorCount);
  if (cells_per_sm < 90 * 90) return in_register_tiles<OneWave>(JacobiStep{}, grid_of(p), p.steps);

  const Job staged = in_staged_tiles<WholeSm>(JacobiStep{}, grid_of(p), p.steps, setup);
  return staged ? staged : in_register_tiles<HalfAnSm>(JacobiStep{}, grid_of(p), p.steps);
}
