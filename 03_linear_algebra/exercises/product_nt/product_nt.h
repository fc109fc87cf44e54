// PRODUCT_NT: C[i][j] is the sum over k of A[i][k] B[j][k]. Note the order of B's indices.
#pragma once

#include "harness/rung.h"

template <class T>
struct ProductNtOf {
  int ni, nj, nk;
  const T* A;  // [ni][nk]
  const T* B;  // [nj][nk]
  T* C;        // [ni][nj]
};

using ProductNt = ProductNtOf<real>;
