// The last block has threads past the end, so they need a guard.
#include "bug_square.h"

__global__ static void square(BugSquare p) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < p.n) p.y[i] = p.x[i] * p.x[i];
}

RUNG(BugSquare p) {
  const int threads = 256;
  square<<<ceil_div(p.n, threads), threads>>>(p);
}
