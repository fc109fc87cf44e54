// Rounds both factors to the 11 bits that tensor cores take.
#include "mutant.h"

__device__ static real tf32(real x) {
  return __uint_as_float((__float_as_uint(static_cast<float>(x)) + 0x1000) & 0xffffe000);
}

struct PlainTf32 : Naive {
  __device__ static real sum(const Gemm& p, int i, int j) {
    real sum = 0;
    for (int k = 0; k < p.nk; ++k) sum += tf32(p.A[i * p.nk + k]) * tf32(p.B[k * p.nj + j]);
    return sum;
  }
};

RUNG(Gemm p) { launch<PlainTf32>(p); }
