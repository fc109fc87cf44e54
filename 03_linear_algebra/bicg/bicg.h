// BICG: q = A p and s = A' r, the two products in a step of the biconjugate gradient method
#pragma once

#include "harness/rung.h"

template <class T>
struct BicgOf {
  int nx, ny;
  const T* A;  // [nx][ny]
  const T* p;  // [ny]
  const T* r;  // [nx]
  T* q;        // [nx]
  T* s;        // [ny]
};

using Bicg = BicgOf<real>;
