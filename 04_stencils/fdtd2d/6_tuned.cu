// The quicker of the two rungs below, by the host's estimate. Small and narrow grids get register tiles.
#include "../shared/register_tiles.h"
#include "patch_step.h"
#include "row_step.h"

using namespace stencils;

PREPARED_RUNG(Fdtd2d p, Setup& setup) {
  if (p.steps == 0) return [] {};
  const Grid<3> grid = grid_of(p, setup);
  return quickest(
      {in_register_tiles<Patches>("stencil.register_tiles", FdtdStep{p.fict}, grid, p.steps, setup),
       in_strips<Strips>("stencil.strips", FdtdRowStep{p.fict}, grid, p.steps),
       in_strips<NarrowStrips>("stencil.narrow_strips", FdtdRowStep{p.fict}, grid, p.steps)});
}
