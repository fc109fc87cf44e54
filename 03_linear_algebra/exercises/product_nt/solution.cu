// Each thread keeps 4x4 elements of C in registers: 8 loads from shared memory for 16 multiply-adds.
#include "product_nt.h"

constexpr int lanes = 16, each = 4, side = lanes * each, depth = 16;

__global__ static void product(ProductNt p) {
  __shared__ real a[side][depth + 1], b[side][depth + 1];
  const int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * side, left = blockIdx.x * side;
  real sums[each][each] = {};
  for (int first = 0; first < p.nk; first += depth) {
    for (int n = 0; n < each; ++n) {
      const int r = y + n * lanes;
      a[r][x] = top + r < p.ni && first + x < p.nk ? p.A[(top + r) * p.nk + first + x] : 0;
      b[r][x] = left + r < p.nj && first + x < p.nk ? p.B[(left + r) * p.nk + first + x] : 0;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      real from_a[each], from_b[each];
      for (int n = 0; n < each; ++n) {
        from_a[n] = a[y + n * lanes][k];
        from_b[n] = b[x + n * lanes][k];
      }
      for (int n = 0; n < each * each; ++n) sums[n / each][n % each] += from_a[n / each] * from_b[n % each];
    }
    __syncthreads();
  }
#pragma unroll
  for (int n = 0; n < each * each; ++n) {
    const int i = top + y + n / each * lanes, j = left + x + n % each * lanes;
    if (i < p.ni && j < p.nj) p.C[i * p.nj + j] = sums[n / each][n % each];
  }
}

RUNG(ProductNt p) { product<<<grid_covering(p.nj, p.ni, dim3(side, side)), dim3(lanes, lanes)>>>(p); }
