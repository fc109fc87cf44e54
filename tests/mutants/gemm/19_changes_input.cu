// Right, but it then overwrites an element of A.
#include "mutant.h"

__global__ static void overwrite(real* at) { *at = 7; }

RUNG(Gemm p) {
  launch<Naive>(p);
  overwrite<<<1, 1>>>(const_cast<real*>(p.A) + p.ni * p.nk - 1);
}
