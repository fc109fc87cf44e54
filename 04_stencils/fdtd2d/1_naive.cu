// Three launches per step, one for each field, with a thread per cell. Together they move a field across the
// memory bus ten times a step.
#include "fdtd2d.h"

__global__ static void update_ey(Fdtd2d p, int t) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= p.nx || j >= p.ny) return;

  const int at = i * p.ny + j;
  p.ey[at] = i == 0 ? p.fict[t] : p.ey[at] - e_rate * (p.hz[at] - p.hz[at - p.ny]);
}

__global__ static void update_ex(Fdtd2d p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= p.nx || j < 1 || j >= p.ny) return;

  const int at = i * p.ny + j;
  p.ex[at] -= e_rate * (p.hz[at] - p.hz[at - 1]);
}

__global__ static void update_hz(Fdtd2d p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= p.nx - 1 || j >= p.ny - 1) return;

  const int at = i * p.ny + j;
  p.hz[at] -= h_rate * (p.ex[at + 1] - p.ex[at] + p.ey[at + p.ny] - p.ey[at]);
}

RUNG(Fdtd2d p) {
  const dim3 block(32, 8);
  const dim3 grid = grid_covering(p.ny, p.nx, block);
  for (int t = 0; t < p.steps; ++t) {
    update_ey<<<grid, block>>>(p, t);
    update_ex<<<grid, block>>>(p);
    update_hz<<<grid, block>>>(p);
  }
}
