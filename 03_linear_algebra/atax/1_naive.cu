// A thread per row for A x, then a thread per column for A' (A x). In the first kernel the threads of a warp
// walk down 32 different rows, so each load fetches 32 sectors and uses an eighth of each. And a few thousand
// threads are far too few to keep the memory busy.
#include "atax.h"

__global__ static void row_sums(Atax p) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= p.nx) return;

  real sum = 0;
  for (int j = 0; j < p.ny; ++j) sum += p.A[i * p.ny + j] * p.x[j];
  p.Ax[i] = sum;
}

__global__ static void column_sums(Atax p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j >= p.ny) return;

  real sum = 0;
  for (int i = 0; i < p.nx; ++i) sum += p.A[i * p.ny + j] * p.Ax[i];
  p.y[j] = sum;
}

RUNG(Atax p) {
  const int threads = 256;
  row_sums<<<ceil_div(p.nx, threads), threads>>>(p);
  column_sums<<<ceil_div(p.ny, threads), threads>>>(p);
}
