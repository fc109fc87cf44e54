// Two naive products, one thread per element. The second needs all of a row of the first, and only the end of
// a launch makes every block's results visible to the others, so they are two launches.
#include "2mm.h"

__global__ static void first_product(TwoMm p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= p.ni || j >= p.nj) return;

  real sum = 0;
  for (int k = 0; k < p.nk; ++k) sum += p.A[i * p.nk + k] * p.B[k * p.nj + j];
  p.AB[i * p.nj + j] = sum;
}

__global__ static void second_product(TwoMm p) {
  const int l = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= p.ni || l >= p.nl) return;

  real sum = 0;
  for (int j = 0; j < p.nj; ++j) sum += p.AB[i * p.nj + j] * p.C[j * p.nl + l];
  p.D[i * p.nl + l] = p.alpha * sum + p.beta * p.D[i * p.nl + l];
}

RUNG(TwoMm p) {
  const dim3 block(32, 8);
  first_product<<<grid_covering(p.nj, p.ni, block), block>>>(p);
  second_product<<<grid_covering(p.nl, p.ni, block), block>>>(p);
}
