// A thread per row for q and a thread per column for s, with the same faults as ATAX's first rung.
#include "bicg.h"

__global__ static void row_sums(Bicg p) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= p.nx) return;

  real sum = 0;
  for (int j = 0; j < p.ny; ++j) sum += p.A[i * p.ny + j] * p.p[j];
  p.q[i] = sum;
}

__global__ static void column_sums(Bicg p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j >= p.ny) return;

  real sum = 0;
  for (int i = 0; i < p.nx; ++i) sum += p.A[i * p.ny + j] * p.r[i];
  p.s[j] = sum;
}

RUNG(Bicg p) {
  const int threads = 256;
  row_sums<<<ceil_div(p.nx, threads), threads>>>(p);
  column_sums<<<ceil_div(p.ny, threads), threads>>>(p);
}
