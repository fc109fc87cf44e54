// Right, but all threads queue at one address.
#include "reduction.h"

__global__ static void add_up(Reduction p) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < p.n) atomicAdd(p.sum, p.x[i]);
}

RUNG(Reduction p) {
  CUDA_CHECK(cudaMemsetAsync(p.sum, 0, sizeof(real)));
  const int threads = 256;
  add_up<<<ceil_div(p.n, threads), threads>>>(p);
}
