// Many steps a launch, in registers. In one dimension a halo is only two ends, so a warp's tile can take a
// hundred steps or more between one load and one store.
#include "warp_tiles.h"

using namespace stencils;

PREPARED_RUNG(Jacobi1d p, Setup&) {
  if (p.steps == 0) return [] {};
  const Launches launches = quickest_launches(p);
  return [=] { launches.run(p); };
}
