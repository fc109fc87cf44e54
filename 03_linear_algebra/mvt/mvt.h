// MVT: x1 += A y1 and x2 += A' y2
#pragma once

#include "harness/rung.h"

template <class T>
struct MvtOf {
  int n;
  const T* A;        // [n][n]
  T *x1, *x2;        // [n]
  const T *y1, *y2;  // [n]
};

using Mvt = MvtOf<real>;
