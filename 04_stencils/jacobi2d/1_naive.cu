// Two launches per step: one thread per cell works out the new values into B, and another copies them back.
// So the grid crosses the memory bus four times a step.
#include "jacobi2d.h"

__global__ static void average(Jacobi2d p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < 1 || i >= p.n - 1 || j < 1 || j >= p.n - 1) return;

  const int at = i * p.n + j;
  p.B[at] = fifth * (p.A[at] + p.A[at - 1] + p.A[at + 1] + p.A[at + p.n] + p.A[at - p.n]);
}

__global__ static void copy_back(Jacobi2d p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i > 0 && i < p.n - 1 && j > 0 && j < p.n - 1) p.A[i * p.n + j] = p.B[i * p.n + j];
}

RUNG(Jacobi2d p) {
  const dim3 block(32, 8);
  const dim3 grid = grid_covering(p.n, p.n, block);
  for (int t = 0; t < p.steps; ++t) {
    average<<<grid, block>>>(p);
    copy_back<<<grid, block>>>(p);
  }
}
