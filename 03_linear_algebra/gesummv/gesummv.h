// GESUMMV: y = alpha A x + beta B x
#pragma once

#include "harness/rung.h"

template <class T>
struct GesummvOf {
  int n;
  T alpha, beta;
  const T *A, *B;  // [n][n]
  const T* x;      // [n]
  T* y;            // [n]
};

using Gesummv = GesummvOf<real>;
