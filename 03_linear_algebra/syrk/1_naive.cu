// One thread per element of C. Neighbouring threads read different rows of A, so a warp's load touches 32
// sectors where GEMM's touched 4; and every sum is worked out twice, once on each side of the diagonal.
#include "syrk.h"

__global__ static void syrk_naive(Syrk p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= p.ni || j >= p.ni) return;

  real sum = 0;
  for (int k = 0; k < p.nj; ++k) sum += p.A[i * p.nj + k] * p.A[j * p.nj + k];
  p.C[i * p.ni + j] = p.alpha * sum + p.beta * p.C[i * p.ni + j];
}

RUNG(Syrk p) {
  const dim3 block(32, 8);
  syrk_naive<<<grid_covering(p.ni, p.ni, block), block>>>(p);
}
