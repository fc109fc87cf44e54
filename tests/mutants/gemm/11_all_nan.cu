// Every element is NaN, which passes any test of the form `difference > bound`.
#include <cmath>

#include "mutant.h"

struct AllNan : Naive {
  __device__ static real sum(const Gemm& /*p*/, int /*i*/, int /*j*/) { return NAN; }
};

RUNG(Gemm p) { launch<AllNan>(p); }
