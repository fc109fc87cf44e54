// The last element is NaN.
#include <cmath>

#include "mutant.h"

struct OneNan : Naive {
  __device__ static void finish(const Gemm& /*p*/, real* last) { *last = NAN; }
};

RUNG(Gemm p) { launch<OneNan>(p); }
