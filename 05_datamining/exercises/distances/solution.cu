// A thread keeps its column's point in registers, and meets 32 rows' points in shared memory.
#include "distances.h"

constexpr int width = 256, height = 32;

__global__ static void distances(Distances p) {
  __shared__ real points[3][height];
  const int top = blockIdx.y * height, count = min(height, p.n - top), t = threadIdx.x;
  if (t < count) {
    points[0][t] = p.x[top + t];
    points[1][t] = p.y[top + t];
    points[2][t] = p.z[top + t];
  }
  __syncthreads();

  const int j = blockIdx.x * width + t;
  if (j >= p.n) return;
  const real x = p.x[j], y = p.y[j], z = p.z[j];
  for (int i = 0; i < count; ++i)
    p.D[(top + i) * p.n + j] = squared(points[0][i] - x, points[1][i] - y, points[2][i] - z);
}

RUNG(Distances p) { distances<<<grid_covering(p.n, p.n, dim3(width, height)), width>>>(p); }
