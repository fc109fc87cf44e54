// Find the bug. On a GPU, this is usually right up to n = 32.
// The goal and hints are in ../README.md.
#include "bug_reverse.h"

constexpr int threads = 256;

__global__ static void reverse(BugReverse p) {
  __shared__ real piece[threads];
  const int first = blockIdx.x * threads, count = min(threads, p.n - first), t = threadIdx.x;
  if (t < count) piece[t] = p.x[first + t];
  if (t < count) p.y[p.n - first - count + t] = piece[count - 1 - t];
}

RUNG(BugReverse p) {
  todo();  // delete this line to start
  reverse<<<ceil_div(p.n, threads), threads>>>(p);
}
