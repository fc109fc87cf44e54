// Let heat spread: first right, then with several steps in each launch.
// The goals and hints are in ../README.md.
#include "heat.h"

__global__ static void step(int n, const real* now, real* next) {
  // Write this thread's cell of `next`, on the border too.
}

RUNG(Heat p) {
  todo();  // delete this line to start
  const dim3 block(32, 8);
  real *now = p.A, *next = p.B;
  for (int t = 0; t < p.steps; ++t) {
    step<<<grid_covering(p.n, p.n, block), block>>>(p.n, now, next);
    std::swap(now, next);
  }
  // After an odd number of steps, where is the result?
}
