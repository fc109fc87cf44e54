// SYR2K: C = alpha (A B' + B A') + beta C. The C that comes in need not be symmetric.
#pragma once

#include "harness/rung.h"

template <class T>
struct Syr2kOf {
  int ni, nj;
  T alpha, beta;
  const T* A;  // [ni][nj]
  const T* B;  // [ni][nj]
  T* C;        // [ni][ni]
};

using Syr2k = Syr2kOf<real>;
