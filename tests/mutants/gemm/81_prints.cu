// Right, and talkative.
#include "mutant.h"

struct Prints : Naive {
  __device__ static void finish(const Gemm& /*p*/, real* /*last*/) { printf("hello from a kernel\n"); }
};

RUNG(Gemm p) { launch<Prints>(p); }
