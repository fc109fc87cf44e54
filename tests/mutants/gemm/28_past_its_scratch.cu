// Right, but for one store behind its scratch memory.
#include "mutant.h"

__global__ static void clear(real* at) { *at = 0; }

PREPARED_RUNG(Gemm p, Setup& setup) {
  real* const scratch = setup.scratch<real>(10);
  return [=] {
    launch<Naive>(p);
    clear<<<1, 1>>>(scratch + 10);
  };
}
