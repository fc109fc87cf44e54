// x runs along a row, so the grid's x must cover the columns.
#include "bug_outer.h"

__global__ static void outer(BugOuter p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < p.rows && j < p.columns) p.A[i * p.columns + j] = p.u[i] * p.v[j];
}

RUNG(BugOuter p) {
  const dim3 block(32, 8);
  outer<<<grid_covering(p.columns, p.rows, block), block>>>(p);
}
