// Right: sums from the last term to the first, with alpha taken into each.
#include "mutant.h"

struct Backwards : Naive {
  __device__ static real sum(const Gemm& p, int i, int j) {
    real sum = 0;
    for (int k = p.nk - 1; k >= 0; --k) sum += p.alpha * p.A[i * p.nk + k] * p.B[k * p.nj + j];
    return sum / p.alpha;
  }
};

RUNG(Gemm p) { launch<Backwards>(p); }
