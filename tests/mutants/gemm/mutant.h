// GEMM's naive kernel, with the two places where most mutants differ from it left open.
#pragma once

#include "gemm.h"

struct Naive {
  __device__ static real sum(const Gemm& p, int i, int j) {
    real sum = 0;
    for (int k = 0; k < p.nk; ++k) sum += p.A[i * p.nk + k] * p.B[k * p.nj + j];
    return sum;
  }

  // Runs in the last element's thread, after it has stored its result.
  __device__ static void finish(const Gemm& /*p*/, real* /*last*/) {}
};

template <class Mutant>
__global__ static void mutant_kernel(Gemm p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= p.ni || j >= p.nj) return;

  real* const c = &p.C[i * p.nj + j];
  *c = p.alpha * Mutant::sum(p, i, j) + p.beta * *c;
  if (i == p.ni - 1 && j == p.nj - 1) Mutant::finish(p, c);
}

template <class Mutant>
static void launch(Gemm p, dim3 block = dim3(32, 8)) {
  mutant_kernel<Mutant><<<grid_covering(p.nj, p.ni, block), block>>>(p);
}
