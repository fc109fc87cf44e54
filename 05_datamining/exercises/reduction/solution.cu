// A thread adds many elements, a warp adds its threads by shuffles, and a block makes one atomic addition.
#include "reduction.h"

constexpr int threads = 256, each = 32;

__global__ static void add_up(Reduction p) {
  __shared__ real warps[threads / 32];
  real sum = 0;
#pragma unroll
  for (int k = 0; k < each; ++k) {
    const int i = (blockIdx.x * each + k) * threads + threadIdx.x;
    sum += i < p.n ? p.x[i] : 0;
  }
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0U, sum, gap);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int w = 1; w < threads / 32; ++w) sum += warps[w];
  atomicAdd(p.sum, sum);
}

RUNG(Reduction p) {
  CUDA_CHECK(cudaMemsetAsync(p.sum, 0, sizeof(real)));
  add_up<<<ceil_div(p.n, threads * each), threads>>>(p);
}
