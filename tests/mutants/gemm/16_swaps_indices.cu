// Reads B as if it were stored by columns.
#include "mutant.h"

struct SwapsIndices : Naive {
  __device__ static real sum(const Gemm& p, int i, int j) {
    real sum = 0;
    for (int k = 0; k < p.nk; ++k) sum += p.A[i * p.nk + k] * p.B[j * p.nk + k];
    return sum;
  }
};

RUNG(Gemm p) { launch<SwapsIndices>(p); }
