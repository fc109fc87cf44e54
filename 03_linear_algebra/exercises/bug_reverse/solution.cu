// A thread reads what another wrote, so a barrier must lie between.
#include "bug_reverse.h"

constexpr int threads = 256;

__global__ static void reverse(BugReverse p) {
  __shared__ real piece[threads];
  const int first = blockIdx.x * threads, count = min(threads, p.n - first), t = threadIdx.x;
  if (t < count) piece[t] = p.x[first + t];
  __syncthreads();
  if (t < count) p.y[p.n - first - count + t] = piece[count - 1 - t];
}

RUNG(BugReverse p) { reverse<<<ceil_div(p.n, threads), threads>>>(p); }
