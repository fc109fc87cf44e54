// Tiles travel through shared memory while others are advanced, as in JACOBI2D's top rung. One launch takes
// all the passes, so no SM stands idle between two of them. Small jobs stay with the rung below.
#include "blocks/stencil/register_tiles.h"
#include "blocks/stencil/staged_tiles.h"
#include "patch_step.h"

NEEDS(sm_80);

using namespace stencils;

// 64 by 128 floats, and 128 by 128.
using HalfAnSm = Shape</*rows*/ 8, /*packs*/ 1, /*warps*/ 8, /*blocks_per_sm*/ 2>;
using WholeSm = Shape</*rows*/ 16, /*packs*/ 1, /*warps*/ 8>;

PREPARED_RUNG(Fdtd2d p, Setup& setup) {
  const Grid<3> grid = grid_of(p, setup);
  const Job staged = in_staged_tiles<WholeSm>(FdtdStep{p.fict}, grid, p.steps, setup);
  return staged ? staged : in_register_tiles<HalfAnSm>(FdtdStep{p.fict}, grid, p.steps);
}
