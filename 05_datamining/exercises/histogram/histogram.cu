// Count x into bins: first right, then with few atomics on global memory.
// The goals and hints are in ../README.md.
#include "histogram.h"

__global__ static void count(Histogram p) {
  // Add 1 to the bin of this thread's element, without a race.
}

RUNG(Histogram p) {
  todo();  // delete this line to start
  CUDA_CHECK(cudaMemsetAsync(p.counts, 0, p.bins * sizeof(real)));
  const int threads = 256;
  count<<<ceil_div(p.n, threads), threads>>>(p);
}
