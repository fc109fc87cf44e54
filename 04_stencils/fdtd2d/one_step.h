// A whole step in one kernel, from one copy of the fields into another. A cell's hz needs the new ex and ey
// of two neighbours. Other blocks may not have stored those yet, so the thread works them out again.
#pragma once

#include <utility>

#include "fdtd2d.h"

__global__ static void update_all(Fdtd2d p, Fdtd2d next, int t) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= p.nx || j >= p.ny) return;

  const auto new_ex = [&](int at) { return p.ex[at] - e_rate * (p.hz[at] - p.hz[at - 1]); };
  const auto new_ey = [&](int at) { return p.ey[at] - e_rate * (p.hz[at] - p.hz[at - p.ny]); };
  const int at = i * p.ny + j;
  const real ex = j == 0 ? p.ex[at] : new_ex(at);
  const real ey = i == 0 ? p.fict[t] : new_ey(at);
  real hz = p.hz[at];
  if (i < p.nx - 1 && j < p.ny - 1) hz -= h_rate * (new_ex(at + 1) - ex + new_ey(at + p.ny) - ey);
  next.ex[at] = ex;
  next.ey[at] = ey;
  next.hz[at] = hz;
}

// Every step, with the two copies changing roles after each. An odd count leaves the result in the wrong one.
static void launch_steps(Fdtd2d p, Fdtd2d next, cudaStream_t stream) {
  const dim3 block(32, 8);
  for (int t = 0; t < p.steps; ++t) {
    update_all<<<grid_covering(p.ny, p.nx, block), block, 0, stream>>>(p, next, t);
    std::swap(p, next);
  }
  if (p.steps % 2 == 0) return;
  for (const auto field : {&Fdtd2d::ex, &Fdtd2d::ey, &Fdtd2d::hz}) {
    CUDA_CHECK(
        cudaMemcpyAsync(next.*field, p.*field, sizeof(real) * p.nx * p.ny, cudaMemcpyDeviceToDevice, stream));
  }
}
