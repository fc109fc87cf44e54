// The tile moves from shared memory into registers. A thread holds a patch of cells, so most neighbours are
// its own. Those at the sides come by shuffle, and only a patch's first and last rows pass through shared
// memory.
#include "blocks/stencil/register_tiles.h"
#include "patch_step.h"

using namespace stencils;

// 128 by 128 floats. With two blocks on an SM, one can compute while the other waits for memory.
using HalfAnSm = Shape</*rows*/ 16, /*packs*/ 1, /*warps*/ 8, /*blocks_per_sm*/ 2>;

PREPARED_RUNG(Jacobi2d p, Setup&) { return in_register_tiles<HalfAnSm>(JacobiStep{}, grid_of(p), p.steps); }
