// The last element is infinite.
#include <cmath>

#include "mutant.h"

struct OneInfinity : Naive {
  __device__ static void finish(const Gemm& /*p*/, real* last) { *last = INFINITY; }
};

RUNG(Gemm p) { launch<OneInfinity>(p); }
