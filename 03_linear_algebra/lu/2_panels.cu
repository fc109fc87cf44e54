// Panels. The steps of 32 columns are first taken on their own rows and columns alone. What they do to the
// rest of the matrix is then a matrix product, which uses each value that it loads many times.
#include "blocks/triangular.h"
#include "halving.h"

constexpr int threads = 64;

__global__ static void __launch_bounds__(square* square) factor_diagonal(Lu p, int first) {
  const int i = first + threadIdx.y, j = first + threadIdx.x;
  const bool inside = i < p.n && j < p.n;
  const real factored = factor_square<real>(inside ? p.A[i * p.n + j] : i == j);
  if (inside) p.A[i * p.n + j] = factored;
}

// A thread per row below the diagonal square (blockIdx.y is 0), or per column to the right of it (1).
__global__ static void solve_strips(Lu p, int first) {
  const real* const diagonal = &p.A[first * p.n + first];
  const bool below = blockIdx.y == 0;
  const int line = first + square + blockIdx.x * threads + threadIdx.x;
  solve_line(below ? &p.A[line * p.n + first] : &p.A[first * p.n + line], below ? 1 : p.n,
             line < p.n ? square : 0, [&](int k, int j) {
               if (!below) return diagonal[j * p.n + k];
               return k == j ? 1 : diagonal[k * p.n + j];
             });
}

PREPARED_RUNG(Lu p, Setup& setup) {
  const Multiplier multiplier(setup, Engine::fma, {});
  return setup.graph([&](cudaStream_t stream) {
    factor_by_halves(p, {0, p.n}, square, multiplier, stream, [&](Range panel) {
      const int rest = p.n - panel.end;
      factor_diagonal<<<1, dim3(square, square), 0, stream>>>(p, panel.first);
      if (rest > 0) solve_strips<<<dim3(ceil_div(rest, threads), 2), threads, 0, stream>>>(p, panel.first);
    });
  });
}
