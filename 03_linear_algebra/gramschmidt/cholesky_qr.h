// Cholesky-QR of a panel P, in mixed precision (after Yamazaki, Tomov and Dongarra, 2015):
//
//   G = P'P and G = R'R in double precision, then Q = P / R in the working precision.
//
// With floats and a condition number c, the first two cost Q about c^2 2^-53 of its orthogonality and the
// third c 2^-24. The third is what modified Gram-Schmidt loses too, and is the larger wherever a float can
// cope.
#pragma once

#include "../shared/factorization/dataflow.h"
#include "gemm/product.h"

// q[:, later] -= q[:, earlier] r[earlier][later]
inline Product projection(Submatrix<real> q, Submatrix<real> r, Range later, Range earlier) {
  const Operand directions = rows_of(&q.at(0, earlier.first), q.stride);
  const Operand shares = columns_of(&r.at(earlier.first, later.first), r.stride);
  return {q.rows, later.size(), earlier.size(), directions, shares, &q.at(0, later.first), q.stride, -1, 1};
}

// The solve's tiles take this many columns at a time, and leave the rest to matrix products.
constexpr int solve_width = 256;

// The largest product in a solve with so many columns, for a Multiplier's scratch memory.
inline Product largest_projection(Submatrix<real> q, Submatrix<real> r) {
  const Range most{0, min(q.columns, q.columns / 2 + solve_width)};
  return projection(q, r, most, most);
}

class CholeskyQr {
 public:
  // With `overlap`, the whole solve is one launch, which runs beside the factorization.
  CholeskyQr(Setup& setup, int rows, int most_columns, bool overlap = false)
      : overlap_(overlap),
        cholesky_(setup, {{most_columns, most_columns}}),
        solver_(setup, {{rows, overlap ? most_columns : min(most_columns, solve_width)}}) {}

  // `gram` is the upper triangle of P'P. Either q is p, or both are whole arrays.
  void factor(Submatrix<const real> p, const double* gram, Submatrix<real> q, Submatrix<real> r,
              const Multiplier& multiplier, cudaStream_t stream) const {
    const int n = p.columns;
    const bool one_solve = overlap_ || n <= solve_width;
    cholesky_.clear({n, n}, stream);
    if (one_solve) solver_.clear({p.rows, n}, stream);
    PackedFactor<real> packed_r = cholesky_.launch({{gram, n, n, n}, r, n}, stream);
    if (one_solve) {
      solver_.launch({p, q, n, packed_r}, stream);
      return;
    }

    if (q.corner != p.corner) {
      CUDA_CHECK(
          cudaMemcpyAsync(q.corner, p.corner, sizeof(real) * p.rows * n, cudaMemcpyDeviceToDevice, stream));
    }
    const auto solve = [&](Range range) {
      const Submatrix<real> part = q.columns_in(range);
      solver_.clear({q.rows, range.size()}, stream);
      packed_r.first = range.first / tile_size;
      solver_.launch({part.read_only(), part, range.size(), packed_r}, stream);
    };
    const auto update = [&](Range later, Range earlier) {
      multiplier.multiply(projection(q, r, later, earlier), stream);
    };
    by_halves({0, n}, solve_width, solve, update);
  }

 private:
  bool overlap_;
  Dataflow<Kind::cholesky> cholesky_;
  Dataflow<Kind::solve> solver_;
};
