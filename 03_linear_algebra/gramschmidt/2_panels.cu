// Panels. 32 columns are made orthonormal, and two matrix products take them out of all later columns.
//
// A panel P needs no launch per column: P'P = R'R, so R is the Cholesky factor of that small Gram matrix, and
// Q = P / R. Squaring P squares its condition number, so the Gram matrix is kept in double precision. The
// products count on a Q that is orthonormal to the last bit, and that takes a second pass.
#include "blocks/product/product.h"
#include "blocks/triangular.h"
#include "gramschmidt.h"

constexpr int threads = 64, most_parts = 64;

struct Panel {
  int first, width;
  double* gram;  // [parts][square][square]: the Gram matrix, in parts that each cover some of the rows
  real* r;       // [square][square]: this pass's R
};

__global__ static void __launch_bounds__(square* square) gram_parts(GramSchmidt p, Panel panel) {
  __shared__ double rows[square][square];
  const int i = threadIdx.y, j = threadIdx.x;
  double sum = 0;
  for (int top = blockIdx.x * square; top < p.ni; top += gridDim.x * square) {
    rows[i][j] = top + i < p.ni && j < panel.width ? p.Q[(top + i) * p.nj + panel.first + j] : 0;
    __syncthreads();
    for (int k = 0; k < square; ++k) sum += rows[k][i] * rows[k][j];
    __syncthreads();
  }
  panel.gram[(blockIdx.x * square + i) * square + j] = sum;
}

// The Gram matrix's L U, with the square roots of the pivots moved into U, is R'R.
__global__ static void __launch_bounds__(square* square)
    cholesky(GramSchmidt p, Panel panel, int parts, bool second_pass) {
  __shared__ real before[square][square];
  const int i = threadIdx.y, j = threadIdx.x;
  const bool inside = i < panel.width && j < panel.width;
  const int at = inside ? (panel.first + i) * p.nj + panel.first + j : 0;
  before[i][j] = inside && second_pass ? p.R[at] : i == j;

  double gram = !inside && i == j;
  for (int part = 0; part < parts; ++part) gram += panel.gram[(part * square + i) * square + j];
  const double lu = factor_square(gram);
  const double root = sqrt(__shfl_sync(0xffffffff, lu, i));
  const real r = j < i ? 0 : static_cast<real>(j == i ? root : root * lu);
  panel.r[i * square + j] = r;

  real both = 0;  // this pass's R times that of the pass before
  for (int k = 0; k < square; ++k) both += __shfl_sync(0xffffffff, r, k) * before[k][j];
  if (inside) p.R[at] = both;
}

__global__ static void divide_rows(GramSchmidt p, Panel panel) {
  const int i = blockIdx.x * threads + threadIdx.x;
  solve_line(&p.Q[min(i, p.ni - 1) * p.nj + panel.first], 1, i < p.ni ? panel.width : 0,
             [&](int k, int j) { return panel.r[k * square + j]; });
}

PREPARED_RUNG(GramSchmidt p, Setup& setup) {
  const Multiplier multiplier(setup, Engine::fma, {});
  const dim3 block(square, square);
  const int parts = min(most_parts, ceil_div(p.ni, 2 * square));
  double* const gram = setup.scratch<double>(parts * square * square);
  real* const r = setup.scratch<real>(square * square);

  return setup.graph([&](cudaStream_t stream) {
    CUDA_CHECK(cudaMemcpyAsync(p.Q, p.A, sizeof(real) * p.ni * p.nj, cudaMemcpyDeviceToDevice, stream));
    CUDA_CHECK(cudaMemsetAsync(p.R, 0, sizeof(real) * p.nj * p.nj, stream));
    for (int first = 0; first < p.nj; first += square) {
      const Panel panel{first, min(square, p.nj - first), gram, r};
      for (const bool second_pass : {false, true}) {
        gram_parts<<<parts, block, 0, stream>>>(p, panel);
        cholesky<<<1, block, 0, stream>>>(p, panel, parts, second_pass);
        divide_rows<<<ceil_div(p.ni, threads), threads, 0, stream>>>(p, panel);
      }
      const int later = p.nj - first - square;
      if (later <= 0) break;
      real *const q = &p.Q[first], *const rest = q + square,
                  *const shares = &p.R[first * p.nj + first + square];
      multiplier.multiply({square, later, p.ni, columns_of(q, p.nj), columns_of(rest, p.nj), shares, p.nj},
                          stream);
      multiplier.multiply(
          {p.ni, later, square, rows_of(q, p.nj), columns_of(shares, p.nj), rest, p.nj, -1, 1}, stream);
    }
  });
}
