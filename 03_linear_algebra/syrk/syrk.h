// SYRK: C = alpha A A' + beta C. A A' is symmetric, but the C that comes in need not be.
#pragma once

#include "harness/rung.h"

template <class T>
struct SyrkOf {
  int ni, nj;
  T alpha, beta;
  const T* A;  // [ni][nj]
  T* C;        // [ni][ni]
};

using Syrk = SyrkOf<real>;
