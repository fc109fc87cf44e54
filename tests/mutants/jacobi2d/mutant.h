// JACOBI2D's naive kernel, with the new value of a cell left open.
#pragma once

#include "jacobi2d.h"

struct Naive {
  __device__ static real inner(const real* a, int n) { return fifth * (a[0] + a[-1] + a[1] + a[n] + a[-n]); }
  __device__ static real border(const real* a, bool /*last*/) { return *a; }
};

template <class Mutant>
__global__ static void mutant_kernel(Jacobi2d p) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = at / p.n, j = at % p.n;
  if (i >= p.n) return;
  const bool inner = i > 0 && i < p.n - 1 && j > 0 && j < p.n - 1;
  p.B[at] = inner ? Mutant::inner(&p.A[at], p.n) : Mutant::border(&p.A[at], j == p.n - 1);
}

template <class Mutant>
static void launch(Jacobi2d p, int steps) {
  for (int t = 0; t < steps; ++t) {
    mutant_kernel<Mutant><<<ceil_div(p.n * p.n, 256), 256>>>(p);
    CUDA_CHECK(cudaMemcpyAsync(p.A, p.B, sizeof(real) * p.n * p.n, cudaMemcpyDeviceToDevice));
  }
}
