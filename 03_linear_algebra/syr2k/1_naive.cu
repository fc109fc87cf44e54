// One thread per element of C, as for SYRK, with twice the uncoalesced loads.
#include "syr2k.h"

__global__ static void syr2k_naive(Syr2k p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= p.ni || j >= p.ni) return;

  real sum = 0;
  for (int k = 0; k < p.nj; ++k) {
    sum += p.A[i * p.nj + k] * p.B[j * p.nj + k] + p.B[i * p.nj + k] * p.A[j * p.nj + k];
  }
  p.C[i * p.ni + j] = p.alpha * sum + p.beta * p.C[i * p.ni + j];
}

RUNG(Syr2k p) {
  const dim3 block(32, 8);
  syr2k_naive<<<grid_covering(p.ni, p.ni, block), block>>>(p);
}
