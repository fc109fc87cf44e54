// Right: adds opposite neighbours first, and scales before the last sum.
#include "mutant.h"

struct InPairs : Naive {
  __device__ static real inner(const real* a, int n) {
    return fifth * ((a[-n] + a[n]) + (a[-1] + a[1])) + fifth * a[0];
  }
};

RUNG(Jacobi2d p) { launch<InPairs>(p, p.steps); }
