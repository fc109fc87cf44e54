// Find the bug. This is right at n = 1024.
// The goal and hints are in ../README.md.
#include "bug_square.h"

__global__ static void square(BugSquare p) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  p.y[i] = p.x[i] * p.x[i];
}

RUNG(BugSquare p) {
  todo();  // delete this line to start
  const int threads = 256;
  square<<<ceil_div(p.n, threads), threads>>>(p);
}
