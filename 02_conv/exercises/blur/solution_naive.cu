// Right, but every cell of A is loaded 25 times.
#include "blur.h"

__global__ static void blur(Blur p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= p.rows || j >= p.columns) return;
  real sum = 0;
  for (int di = -2; di <= 2; ++di) {
    for (int dj = -2; dj <= 2; ++dj) {
      const bool inside = i + di >= 0 && i + di < p.rows && j + dj >= 0 && j + dj < p.columns;
      if (inside) sum += weight(di) * weight(dj) * p.A[(i + di) * p.columns + j + dj];
    }
  }
  p.B[i * p.columns + j] = sum;
}

RUNG(Blur p) {
  const dim3 block(32, 8);
  blur<<<grid_covering(p.columns, p.rows, block), block>>>(p);
}
