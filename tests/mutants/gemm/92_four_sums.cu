// Right: four sums take turns.
#include "mutant.h"

struct FourSums : Naive {
  __device__ static real sum(const Gemm& p, int i, int j) {
    real sums[4] = {};
    for (int k = 0; k < p.nk; ++k) sums[k % 4] += p.A[i * p.nk + k] * p.B[k * p.nj + j];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
};

RUNG(Gemm p) { launch<FourSums>(p); }
