// One naive product kernel, launched three times. The launches run one after the other, although the first
// two do not depend on each other.
#include "3mm.h"

// out[rows][columns] = left[rows][depth] right[depth][columns]
__global__ static void product_naive(int rows, int columns, int depth, const real* left, const real* right,
                                     real* out) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= rows || j >= columns) return;

  real sum = 0;
  for (int k = 0; k < depth; ++k) sum += left[i * depth + k] * right[k * columns + j];
  out[i * columns + j] = sum;
}

RUNG(ThreeMm p) {
  const dim3 block(32, 8);
  product_naive<<<grid_covering(p.nj, p.ni, block), block>>>(p.ni, p.nj, p.nk, p.A, p.B, p.AB);
  product_naive<<<grid_covering(p.nl, p.nj, block), block>>>(p.nj, p.nl, p.nm, p.C, p.D, p.CD);
  product_naive<<<grid_covering(p.nl, p.ni, block), block>>>(p.ni, p.nl, p.nj, p.AB, p.CD, p.G);
}
