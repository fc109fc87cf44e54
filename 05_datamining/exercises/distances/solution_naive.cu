// Right, but it makes six loads for every store.
#include "distances.h"

__global__ static void distances(Distances p) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < p.n && j < p.n) p.D[i * p.n + j] = squared(p.x[i] - p.x[j], p.y[i] - p.y[j], p.z[i] - p.z[j]);
}

RUNG(Distances p) {
  const dim3 block(32, 8);
  distances<<<grid_covering(p.n, p.n, block), block>>>(p);
}
