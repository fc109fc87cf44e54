// A thread per row for x1 and a thread per column for x2, with the same faults as ATAX's first rung.
#include "mvt.h"

__global__ static void row_sums(Mvt p) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= p.n) return;

  real sum = 0;
  for (int j = 0; j < p.n; ++j) sum += p.A[i * p.n + j] * p.y1[j];
  p.x1[i] += sum;
}

__global__ static void column_sums(Mvt p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j >= p.n) return;

  real sum = 0;
  for (int i = 0; i < p.n; ++i) sum += p.A[i * p.n + j] * p.y2[i];
  p.x2[j] += sum;
}

RUNG(Mvt p) {
  const int threads = 256;
  row_sums<<<ceil_div(p.n, threads), threads>>>(p);
  column_sums<<<ceil_div(p.n, threads), threads>>>(p);
}
