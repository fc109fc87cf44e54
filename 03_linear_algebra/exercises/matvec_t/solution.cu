// Blocks share out the rows too, and add their partial sums to y. Each keeps its piece of x in shared memory.
#include "matvec_t.h"

constexpr int threads = 128;  // also the rows of a block

__global__ static void column_sums(MatvecT p) {
  __shared__ real x[threads];
  const int top = blockIdx.y * threads, height = min(threads, p.rows - top), t = threadIdx.x;
  if (t < height) x[t] = p.x[top + t];
  __syncthreads();

  const int j = blockIdx.x * threads + t;
  if (j >= p.columns) return;
  real sum = 0;
#pragma unroll 16
  for (int i = 0; i < height; ++i) sum += p.A[(top + i) * p.columns + j] * x[i];
  atomicAdd(&p.y[j], sum);
}

RUNG(MatvecT p) {
  CUDA_CHECK(cudaMemsetAsync(p.y, 0, p.columns * sizeof(real)));
  column_sums<<<grid_covering(p.columns, p.rows, dim3(threads, threads)), threads>>>(p);
}
