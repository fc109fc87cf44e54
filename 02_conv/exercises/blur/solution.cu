// A block loads a strip with its halo. Each thread then blurs along the rows, and down its own column.
#include "blur.h"

constexpr int width = 128, height = 16;

__global__ static void blur(Blur p) {
  __shared__ real tile[height + 4][width + 4];
  const int top = blockIdx.y * height, left = blockIdx.x * width, x = threadIdx.x;
  const auto load = [&](int y, int column) {
    const int i = top + y - 2, j = left + column - 2;
    tile[y][column] = i >= 0 && i < p.rows && j >= 0 && j < p.columns ? p.A[i * p.columns + j] : 0;
  };
#pragma unroll
  for (int y = 0; y < height + 4; ++y) load(y, x);
  if (x < 4 * (height + 4)) load(x / 4, width + x % 4);
  __syncthreads();

  real across[height + 4] = {};
#pragma unroll
  for (int y = 0; y < height + 4; ++y) {
    for (int d = -2; d <= 2; ++d) across[y] += weight(d) * tile[y][x + 2 + d];
  }
#pragma unroll
  for (int y = 0; y < height; ++y) {
    real sum = 0;
    for (int d = -2; d <= 2; ++d) sum += weight(d) * across[y + 2 + d];
    if (top + y < p.rows && left + x < p.columns) p.B[(top + y) * p.columns + left + x] = sum;
  }
}

RUNG(Blur p) { blur<<<grid_covering(p.columns, p.rows, dim3(width, height)), width>>>(p); }
