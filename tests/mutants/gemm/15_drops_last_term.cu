// Each sum stops one term short.
#include "mutant.h"

struct DropsLastTerm : Naive {
  __device__ static real sum(const Gemm& p, int i, int j) {
    real sum = 0;
    for (int k = 0; k < p.nk - 1; ++k) sum += p.A[i * p.nk + k] * p.B[k * p.nj + j];
    return sum;
  }
};

RUNG(Gemm p) { launch<DropsLastTerm>(p); }
