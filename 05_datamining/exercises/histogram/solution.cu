// A block counts many elements into bins of its own, in shared memory, and adds those to the result once.
#include "histogram.h"

constexpr int threads = 256, each = 64;

__global__ static void count(Histogram p) {
  extern __shared__ int own[];
  for (int b = threadIdx.x; b < p.bins; b += threads) own[b] = 0;
  __syncthreads();
  constexpr int in_flight = 8;
  for (int k = 0; k < each; k += in_flight) {
    const int first = (blockIdx.x * each + k) * threads + threadIdx.x;
    real values[in_flight];
    for (int v = 0; v < in_flight; ++v) values[v] = first + v * threads < p.n ? p.x[first + v * threads] : 0;
    for (int v = 0; v < in_flight; ++v) {
      if (first + v * threads < p.n) atomicAdd(&own[bin_of(values[v], p.bins)], 1);
    }
  }
  __syncthreads();
  for (int b = threadIdx.x; b < p.bins; b += threads) atomicAdd(&p.counts[b], real(own[b]));
}

RUNG(Histogram p) {
  CUDA_CHECK(cudaMemsetAsync(p.counts, 0, p.bins * sizeof(real)));
  count<<<ceil_div(p.n, threads * each), threads, p.bins * sizeof(int)>>>(p);
}
