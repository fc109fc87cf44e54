// One step from A into B, with a thread per cell. The border is carried over, so B can be the next step's A.
#pragma once

#include <utility>

#include "jacobi2d.h"

__global__ static void average(Jacobi2d p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= p.n || j >= p.n) return;

  const int at = i * p.n + j;
  const bool inner = i > 0 && i < p.n - 1 && j > 0 && j < p.n - 1;
  p.B[at] = inner ? fifth * (p.A[at] + p.A[at - 1] + p.A[at + 1] + p.A[at + p.n] + p.A[at - p.n]) : p.A[at];
}

// Every step, with A and B changing roles after each. An odd count leaves the result in the wrong one.
static void launch_steps(Jacobi2d p, cudaStream_t stream) {
  const dim3 block(32, 8);
  for (int t = 0; t < p.steps; ++t) {
    average<<<grid_covering(p.n, p.n, block), block, 0, stream>>>(p);
    std::swap(p.A, p.B);
  }
  if (p.steps % 2 == 1)
    CUDA_CHECK(cudaMemcpyAsync(p.B, p.A, sizeof(real) * p.n * p.n, cudaMemcpyDeviceToDevice, stream));
}
