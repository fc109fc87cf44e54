// The two small jobs in a blocked factorization: factoring a square on the diagonal, and solving with one of
// its triangles. A square that passes the matrix's edge is filled up from the identity.
#pragma once

#include "harness/rung.h"

constexpr int square = 32;

// LU without pivoting, by a block of 32x32 threads that each bring one element and get one back. L takes the
// diagonal. A step's row and column have a place of their own in `edges`, so one barrier a step is enough.
template <class T>
__device__ T factor_square(T own) {
  __shared__ T edges[square][square + 1];
  const int i = threadIdx.y, j = threadIdx.x;
  for (int k = 0; k < square; ++k) {
    if (min(i, j) == k) edges[i][j] = own;
    __syncthreads();
    if (i < k || j <= k) continue;
    const T u = edges[k][j] / edges[k][k];
    own = i == k ? u : own - edges[i][k] * u;
  }
  return own;
}

// Solves x T = b for an upper triangle T, with a thread for each line b. triangle(k, j) gives T[k][j]. The
// line has `width` values, `step` apart, and x takes their place. All threads of the block must call this.
template <class Triangle>
__device__ void solve_line(real* line, int step, int width, Triangle triangle) {
  __shared__ real t[square][square];
  for (int e = threadIdx.x; e < square * square; e += blockDim.x) {
    t[e / square][e % square] = triangle(e / square, e % square);
  }
  real x[square];
#pragma unroll
  for (int j = 0; j < square; ++j) x[j] = j < width ? line[j * step] : 0;
  __syncthreads();

#pragma unroll
  for (int k = 0; k < square; ++k) {
    x[k] /= t[k][k];
    if (k < width) line[k * step] = x[k];
#pragma unroll
    for (int j = k + 1; j < square; ++j) x[j] -= x[k] * t[k][j];
  }
}
