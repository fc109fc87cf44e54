// Four steps a launch, on a tile in shared memory. Each step spoils one more cell at the tile's rim, so tiles
// overlap. A thread owns a run of cells in a column, and loads its three columns once for all of them.
#include "heat.h"

constexpr int halo = 4, run = 16, width = 64, runs = 4, height = run * runs;

__global__ static void advance(int n, int steps, const real* now, real* next) {
  __shared__ real tile[height + 2][width + 2];  // with a frame of zeros, so that every cell has neighbours
  const int x = threadIdx.x + 1, y = threadIdx.y * run + 1;
  const int j = blockIdx.x * (width - 2 * halo) - halo + x - 1,
            top = blockIdx.y * (height - 2 * halo) - halo + y - 1;
  if (threadIdx.y == 0) tile[0][x] = tile[height + 1][x] = 0;
  if (threadIdx.y == 1) tile[x][0] = tile[x][width + 1] = 0;
  if (threadIdx.y == 2 && x <= 4) tile[x % 2 * (height + 1)][x / 3 * (width + 1)] = 0;

  real cells[run];
#pragma unroll
  for (int r = 0; r < run; ++r)
    cells[r] = top + r >= 0 && top + r < n && j >= 0 && j < n ? now[(top + r) * n + j] : 0;

  for (int t = 0; t < steps; ++t) {
#pragma unroll
    for (int r = 0; r < run; ++r) tile[y + r][x] = cells[r];
    __syncthreads();
    real window[run + 2][3];
#pragma unroll
    for (int r = 0; r < run + 2; ++r) {
      window[r][0] = tile[y + r - 1][x - 1];
      window[r][1] = r > 0 && r <= run ? cells[r - 1] : tile[y + r - 1][x];
      window[r][2] = tile[y + r - 1][x + 1];
    }
#pragma unroll
    for (int r = 0; r < run; ++r) {
      const real heated = heat([&](int di, int dj) { return window[r + 1 + di][1 + dj]; });
      cells[r] = top + r > 0 && top + r < n - 1 && j > 0 && j < n - 1 ? heated : cells[r];
    }
    __syncthreads();
  }

  if (x <= halo || x > width - halo || j >= n) return;
#pragma unroll
  for (int r = 0; r < run; ++r) {
    if (y + r > halo && y + r <= height - halo && top + r < n) next[(top + r) * n + j] = cells[r];
  }
}

RUNG(Heat p) {
  const dim3 grid = grid_covering(p.n, p.n, dim3(width - 2 * halo, height - 2 * halo));
  real *now = p.A, *next = p.B;
  for (int left = p.steps; left > 0; left -= halo) {
    advance<<<grid, dim3(width, runs)>>>(p.n, min(left, halo), now, next);
    std::swap(now, next);
  }
  if (now != p.A) CUDA_CHECK(cudaMemcpyAsync(p.A, now, sizeof(real) * p.n * p.n, cudaMemcpyDeviceToDevice));
}
