// One thread per element of C. Each reads a whole row of A and column of B from global memory: two loads for
// every multiply-add, which the next rung mends.
#include "gemm.h"

__global__ static void gemm_naive(Gemm p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= p.ni || j >= p.nj) return;

  real sum = 0;
  for (int k = 0; k < p.nk; ++k) sum += p.A[i * p.nk + k] * p.B[k * p.nj + j];
  p.C[i * p.nj + j] = p.alpha * sum + p.beta * p.C[i * p.nj + j];
}

RUNG(Gemm p) {
  const dim3 block(32, 8);
  gemm_naive<<<grid_covering(p.nj, p.ni, block), block>>>(p);
}
