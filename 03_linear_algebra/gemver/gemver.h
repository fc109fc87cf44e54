// GEMVER: A += u1 v1' + u2 v2', then x += beta A' y + z, then w += alpha A x
#pragma once

#include "harness/rung.h"

template <class T>
struct GemverOf {
  int n;
  T alpha, beta;
  T* A;  // [n][n]; all the others are [n]
  const T *u1, *v1, *u2, *v2;
  T* x;
  const T *y, *z;
  T* w;
};

using Gemver = GemverOf<real>;
