// Right, but for one store in front of C.
#include "mutant.h"

struct BeforeTheStart : Naive {
  __device__ static void finish(const Gemm& p, real* /*last*/) { p.C[-1] = 0; }
};

RUNG(Gemm p) { launch<BeforeTheStart>(p); }
