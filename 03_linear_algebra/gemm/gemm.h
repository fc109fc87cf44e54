// GEMM: C = alpha A B + beta C
#pragma once

#include "harness/rung.h"

template <class T>
struct GemmOf {
  int ni, nj, nk;
  T alpha, beta;
  const T* A;  // [ni][nk]
  const T* B;  // [nk][nj]
  T* C;        // [ni][nj]
};

using Gemm = GemmOf<real>;
