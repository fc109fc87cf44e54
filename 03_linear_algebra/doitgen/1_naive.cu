// One naive product per r, each with a launch of its own. They are too small to fill a GPU.
#include "doitgen.h"

__global__ static void doitgen_naive(Doitgen p, int r) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const int q = blockIdx.y * blockDim.y + threadIdx.y;
  if (q >= p.nq || j >= p.np) return;

  const int row = r * p.nq + q;
  real sum = 0;
  for (int k = 0; k < p.np; ++k) sum += p.A[row * p.np + k] * p.C4[k * p.np + j];
  p.sum[row * p.np + j] = sum;
}

RUNG(Doitgen p) {
  const dim3 block(32, 8);
  for (int r = 0; r < p.nr; ++r) doitgen_naive<<<grid_covering(p.np, p.nq, block), block>>>(p, r);
}
