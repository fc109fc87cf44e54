// Right, but for one store behind C.
#include "mutant.h"

struct PastTheEnd : Naive {
  __device__ static void finish(const Gemm& /*p*/, real* last) { last[1] = 0; }
};

RUNG(Gemm p) { launch<PastTheEnd>(p); }
