// Right, but a warp's stores land in 32 different rows of B.
#include "transpose.h"

__global__ static void flip(Transpose p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < p.rows && j < p.columns) p.B[j * p.rows + i] = p.A[i * p.columns + j];
}

RUNG(Transpose p) {
  const dim3 block(32, 8);
  flip<<<grid_covering(p.columns, p.rows, block), block>>>(p);
}
