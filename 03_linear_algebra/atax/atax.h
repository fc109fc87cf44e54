// ATAX: y = A' (A x)
#pragma once

#include "harness/rung.h"

template <class T>
struct AtaxOf {
  int nx, ny;
  const T* A;  // [nx][ny]
  const T* x;  // [ny]
  T* y;        // [ny]
  T* Ax;       // [nx], room for A x
};

using Atax = AtaxOf<real>;
