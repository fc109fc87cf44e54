// Tiles as tall as we like: strips. Their rows are prefetched into shared memory, as in JACOBI2D's rung 6,
// and then stream through the steps one after the other. The step is in row_step.h.
#include "patch_step.h"
#include "row_step.h"

NEEDS(sm_80);

using namespace stencils;

PREPARED_RUNG(Fdtd2d p, Setup& setup) {
  if (p.steps == 0) return [] {};
  const Grid<3> grid = grid_of(p, setup);
  if (p.ny < NarrowStrips::width) Setup::skip("needs rows of 512 bytes or more, such as 900x128");
  return quickest({in_strips<Strips>("stencil.strips", FdtdRowStep{p.fict}, grid, p.steps),
                   in_strips<NarrowStrips>("stencil.narrow_strips", FdtdRowStep{p.fict}, grid, p.steps)});
}
