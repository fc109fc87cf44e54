// A tile turns in shared memory, so that warps read rows of A and write rows of B.
#include "transpose.h"

constexpr int side = 32, block_height = 4;

__global__ static void flip(Transpose p) {
  __shared__ real tile[side][side + 1];  // the spare column spreads a column over all banks
  const int top = blockIdx.y * side, left = blockIdx.x * side, x = threadIdx.x;
#pragma unroll
  for (int r = 0; r < side; r += block_height) {
    const int y = r + threadIdx.y;
    if (top + y < p.rows && left + x < p.columns) tile[y][x] = p.A[(top + y) * p.columns + left + x];
  }
  __syncthreads();
#pragma unroll
  for (int r = 0; r < side; r += block_height) {
    const int y = r + threadIdx.y;
    if (left + y < p.columns && top + x < p.rows) p.B[(left + y) * p.rows + top + x] = tile[x][y];
  }
}

RUNG(Transpose p) {
  flip<<<grid_covering(p.columns, p.rows, dim3(side, side)), dim3(side, block_height)>>>(p);
}
