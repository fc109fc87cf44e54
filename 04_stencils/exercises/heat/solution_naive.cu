// Right, but the whole grid crosses the memory bus twice in every step.
#include "heat.h"

__global__ static void step(int n, const real* now, real* next) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= n || j >= n) return;
  const bool inner = i > 0 && i < n - 1 && j > 0 && j < n - 1;
  next[i * n + j] = inner ? heat([&](int di, int dj) { return now[(i + di) * n + j + dj]; }) : now[i * n + j];
}

RUNG(Heat p) {
  const dim3 block(32, 8);
  real *now = p.A, *next = p.B;
  for (int t = 0; t < p.steps; ++t) {
    step<<<grid_covering(p.n, p.n, block), block>>>(p.n, now, next);
    std::swap(now, next);
  }
  if (now != p.A) CUDA_CHECK(cudaMemcpyAsync(p.A, now, sizeof(real) * p.n * p.n, cudaMemcpyDeviceToDevice));
}
