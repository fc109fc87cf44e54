// Right, but every element is an atomic on global memory.
#include "histogram.h"

__global__ static void count(Histogram p) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < p.n) atomicAdd(&p.counts[bin_of(p.x[i], p.bins)], real(1));
}

RUNG(Histogram p) {
  CUDA_CHECK(cudaMemsetAsync(p.counts, 0, p.bins * sizeof(real)));
  const int threads = 256;
  count<<<ceil_div(p.n, threads), threads>>>(p);
}
