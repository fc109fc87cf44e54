// The matrix product that every tuned rung shares. README.md in this folder is a guide to its parts.
#pragma once

#include <initializer_list>

#include "harness/rung.h"

// The prologue: how the values of one column are changed as they are loaded.
struct Adjustment {
  real origin, mean, scale;

  // Two subtractions, since their sum would round away a mean that is small beside the origin.
  __device__ real operator()(real x) const { return ((x - origin) - mean) * scale; }
};

// The lines of a row-major matrix: its rows, or its columns. A transposed operand is just the other choice.
struct Operand {
  const real* data;
  int stride;  // from one row of the matrix to the next
  bool lines_are_rows;
  const Adjustment* adjustments;  // one for each column, from a multiple of 16 bytes; or none
};

inline Operand rows_of(const real* matrix, int stride) { return {matrix, stride, true, nullptr}; }

inline Operand columns_of(const real* matrix, int stride, const Adjustment* adjustments = nullptr) {
  return {matrix, stride, false, adjustments};
}

// Of a symmetric product only one triangle is worked out. The epilogue writes both.
enum class Symmetry {
  none,
  own,   // b is a
  pair,  // the sum of the products (a, b) and (b, a), whose lines run the same way
};

// c[i][j] = alpha (line i of a . line j of b) + beta c[i][j], for i < m and j < n, where lines are k long.
// All three are at least 1, and c must not overlap a or b. If the lines of a are columns, so are those of b;
// and only then may there be adjustments.
struct Product {
  int m, n, k;
  Operand a, b;
  real* c;
  int c_stride;
  real alpha = 1;
  real beta = 0;  // with 0, c is not read
  Symmetry symmetry = Symmetry::none;
  bool independent = false;  // of the kernel just before, so it may run beside that (see multiply_both)

  __host__ __device__ bool is_symmetric() const { return symmetry != Symmetry::none; }
  __host__ __device__ int terms() const { return symmetry == Symmetry::pair ? 2 : 1; }

  // The operands of a term. In the second one of a pair, they change places.
  __device__ Operand left(int term) const { return term == 0 ? Operand(a) : Operand(b); }
  __device__ Operand right(int term) const { return left(1 - term); }
};

// C[m][n] = alpha A[m][k] B[k][n] + beta C, for whole arrays.
inline Product dense_product(int m, int n, int k, const real* A, const real* B, real* C, real alpha = 1,
                             real beta = 0) {
  return {m, n, k, rows_of(A, k), columns_of(B, n), C, n, alpha, beta};
}

// What a product may run on. Either way it has the accuracy of `real`, and the same bits in every run.
enum class Cores {
  ordinary,
  tensor,  // where this GPU, ARCH and precision have them and they are quicker; else the ordinary ones
};

// Whether this GPU and ARCH have tensor cores that are worth splitting floats for. Most GeForces do not.
bool splits_floats_here();

// Launches products, each by the kernel that is quickest for its shape on this GPU. It owns scratch memory,
// so products that may run at the same time need a Multiplier each.
class Multiplier {
 public:
  // Scratch is sized for the `largest` products. A larger one is still right, but may be slower.
  Multiplier(Setup& setup, Cores cores, std::initializer_list<Product> largest);

  void multiply(const Product& product, cudaStream_t stream = nullptr) const;
  // Two that do not need each other's results. From sm_90 on, they run side by side.
  void multiply_both(const Product& first, Product second) const;

 private:
  void launch(Product p, const struct Plan& plan, cudaStream_t stream) const;

  Cores cores_;
  real* partial_sums_;
  char* split_ = nullptr;
  size_t split_bytes_ = 0;
};
