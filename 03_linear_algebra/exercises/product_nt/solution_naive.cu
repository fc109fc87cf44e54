// Right, but the lanes of a warp read 32 different rows of B.
#include "product_nt.h"

__global__ static void product(ProductNt p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= p.ni || j >= p.nj) return;
  real sum = 0;
  for (int k = 0; k < p.nk; ++k) sum += p.A[i * p.nk + k] * p.B[j * p.nk + k];
  p.C[i * p.nj + j] = sum;
}

RUNG(ProductNt p) {
  const dim3 block(32, 8);
  product<<<grid_covering(p.nj, p.ni, block), block>>>(p);
}
