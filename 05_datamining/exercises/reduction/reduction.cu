// Add up x: first right, then as fast as x can be read.
// The goals and hints are in ../README.md.
#include "reduction.h"

__global__ static void add_up(Reduction p) {
  // Add this thread's element to *p.sum, without a race.
}

RUNG(Reduction p) {
  todo();  // delete this line to start
  CUDA_CHECK(cudaMemsetAsync(p.sum, 0, sizeof(real)));
  const int threads = 256;
  add_up<<<ceil_div(p.n, threads), threads>>>(p);
}
