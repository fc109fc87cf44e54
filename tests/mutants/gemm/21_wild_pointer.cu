// Stores far outside any array. After that, CUDA refuses all work in this process.
#include "mutant.h"

struct WildPointer : Naive {
  __device__ static void finish(const Gemm& /*p*/, real* last) { last[1LL << 40] = 0; }
};

RUNG(Gemm p) { launch<WildPointer>(p); }
