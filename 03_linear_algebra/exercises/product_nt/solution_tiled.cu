// Both tiles are loaded along their rows. B's is then read down a column, so it is padded.
#include "product_nt.h"

constexpr int side = 32;

__global__ static void product(ProductNt p) {
  __shared__ real a[side][side], b[side][side + 1];
  const int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * side, left = blockIdx.x * side;
  real sum = 0;
  for (int first = 0; first < p.nk; first += side) {
    a[y][x] = top + y < p.ni && first + x < p.nk ? p.A[(top + y) * p.nk + first + x] : 0;
    b[y][x] = left + y < p.nj && first + x < p.nk ? p.B[(left + y) * p.nk + first + x] : 0;
    __syncthreads();
    for (int k = 0; k < side; ++k) sum += a[y][k] * b[x][k];
    __syncthreads();
  }
  if (top + y < p.ni && left + x < p.nj) p.C[(top + y) * p.nj + left + x] = sum;
}

RUNG(ProductNt p) {
  const dim3 block(side, side);
  product<<<grid_covering(p.nj, p.ni, block), block>>>(p);
}
