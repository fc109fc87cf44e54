// A kernel per formula: a thread per element, then per column, then per row. A is read three times and
// written once, and the last pass is not coalesced.
#include "gemver.h"

__global__ static void update_matrix(Gemver p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < p.n && j < p.n) p.A[i * p.n + j] += p.u1[i] * p.v1[j] + p.u2[i] * p.v2[j];
}

__global__ static void column_sums(Gemver p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j >= p.n) return;

  real sum = 0;
  for (int i = 0; i < p.n; ++i) sum += p.A[i * p.n + j] * p.y[i];
  p.x[j] += p.beta * sum + p.z[j];
}

__global__ static void row_sums(Gemver p) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= p.n) return;

  real sum = 0;
  for (int j = 0; j < p.n; ++j) sum += p.A[i * p.n + j] * p.x[j];
  p.w[i] += p.alpha * sum;
}

RUNG(Gemver p) {
  const dim3 block(32, 8);
  const int threads = 256;
  update_matrix<<<grid_covering(p.n, p.n, block), block>>>(p);
  column_sums<<<ceil_div(p.n, threads), threads>>>(p);
  row_sums<<<ceil_div(p.n, threads), threads>>>(p);
}
