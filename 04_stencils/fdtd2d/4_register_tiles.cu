// Many steps a launch, in registers: JACOBI2D's tiles with another step. Three fields share the registers, so
// a tile is smaller and more of it is halo.
#include "blocks/stencil/register_tiles.h"
#include "patch_step.h"

using namespace stencils;

// 64 by 128 floats. With two blocks on an SM, one can compute while the other waits for memory.
using HalfAnSm = Shape</*rows*/ 8, /*packs*/ 1, /*warps*/ 8, /*blocks_per_sm*/ 2>;

PREPARED_RUNG(Fdtd2d p, Setup& setup) {
  return in_register_tiles<HalfAnSm>(FdtdStep{p.fict}, grid_of(p, setup), p.steps);
}
