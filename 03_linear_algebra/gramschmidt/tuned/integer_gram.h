// The Gram matrix P'P on Hopper's tensor cores for 8-bit integers, which are 30 times as quick as those for
// doubles (a method known as Ozaki scheme II):
//
//   1. Scale each column to a length of 2^31, and round its values to integers.
//   2. Take their remainders by eight moduli of at most 256 that have no common factors.
//   3. For each modulus, multiply the remainders. Sums of integers are exact.
//   4. The Chinese remainder theorem gives the one dot product under 2^62 that has those eight remainders.
//
// Only the first step loses anything. It moves a column of 16384 values by at most 2^-25 of its length, which
// is less than rounding R to floats does afterwards. Longer columns are taken in parts. But
// small values beside a few huge ones would lose their digits, so such a matrix is left to gram.h.
#pragma once

#include "../../shared/factorization/submatrix.h"

constexpr bool integer_gram_is_built = BUILD_ARCH == 90 && sizeof(real) == 4;

class IntegerGram {
 public:
  IntegerGram(Setup& setup, int rows, int columns);

  // Writes the upper triangle of P'P, [columns][columns], unless it declines. The result points to a word on
  // the GPU that is then zero.
  const int* compute(Submatrix<const real> p, double* gram, cudaStream_t stream) const;

  // Later GPUs lack wgmma.
  static bool runs_here() {
    return integer_gram_is_built && device_attribute(cudaDevAttrComputeCapabilityMajor) == 9;
  }

 private:
  int* accepted_;
  double* lengths_;
  uint4 *operands_, *products_;
};
