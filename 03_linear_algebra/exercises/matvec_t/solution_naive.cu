// Right and coalesced, but a tall matrix has too few columns to fill a GPU with threads.
#include "matvec_t.h"

__global__ static void column_sums(MatvecT p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j >= p.columns) return;
  real sum = 0;
  for (int i = 0; i < p.rows; ++i) sum += p.A[i * p.columns + j] * p.x[i];
  p.y[j] = sum;
}

RUNG(MatvecT p) {
  const int threads = 256;
  column_sums<<<ceil_div(p.columns, threads), threads>>>(p);
}
