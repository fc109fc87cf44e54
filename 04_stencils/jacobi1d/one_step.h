// One step from A into B, with a thread per cell. The ends are carried over, so B can be the next step's A.
#pragma once

#include <utility>

#include "jacobi1d.h"

__global__ static void average(Jacobi1d p) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < p.n) p.B[i] = i > 0 && i < p.n - 1 ? third * (p.A[i - 1] + p.A[i] + p.A[i + 1]) : p.A[i];
}

// Every step, with A and B changing roles after each. An odd count leaves the result in the wrong one.
static void launch_steps(Jacobi1d p, cudaStream_t stream) {
  const int threads = 256;
  for (int t = 0; t < p.steps; ++t) {
    average<<<ceil_div(p.n, threads), threads, 0, stream>>>(p);
    std::swap(p.A, p.B);
  }
  if (p.steps % 2 == 1)
    CUDA_CHECK(cudaMemcpyAsync(p.B, p.A, sizeof(real) * p.n, cudaMemcpyDeviceToDevice, stream));
}
