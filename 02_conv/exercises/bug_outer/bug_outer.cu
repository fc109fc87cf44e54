// Find the bug. This is right on every square matrix.
// The goal and hints are in ../README.md.
#include "bug_outer.h"

__global__ static void outer(BugOuter p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < p.rows && j < p.columns) p.A[i * p.columns + j] = p.u[i] * p.v[j];
}

RUNG(BugOuter p) {
  todo();  // delete this line to start
  const dim3 block(32, 8);
  outer<<<grid_covering(p.rows, p.columns, block), block>>>(p);
}
