// The rungs below, tuned. A small grid gets register tiles, and a large one streams through strips. The host
// estimates the time of each kernel, tile and length of pass. ../shared/README.md is a guide to the code.
#include "../shared/register_tiles.h"
#include "patch_step.h"
#include "row_step.h"

using namespace stencils;

using Patches = Shape</*rows*/ 16, /*vecs*/ 1, /*warps*/ 16>;
using LowPatches = Shape</*rows*/ 12, /*vecs*/ 1, /*warps*/ 16>;  // may share a small grid out more evenly
using Strips = Shape</*rows*/ 3, /*vecs*/ 3, /*warps*/ 4>;        // 384 floats wide

PREPARED_RUNG(Jacobi2d p, Setup& setup) {
  if (p.steps == 0) return [] {};
  const Grid<1> grid = grid_of(p, setup);
  return quickest(
      {in_register_tiles<Patches>("stencil.register_tiles", JacobiStep{}, grid, p.steps, setup),
       in_register_tiles<LowPatches>("stencil.low_register_tiles", JacobiStep{}, grid, p.steps, setup),
       in_strips<Strips>("stencil.strips", JacobiRowStep{}, grid, p.steps)});
}
