// ADI: each step sweeps every row, then every column. A sweep over one line x, a, b of X, A, B:
//   1. for i = 1..n-1:         x[i] -= x[i-1] a[i] / b[i-1];  b[i] -= a[i] a[i] / b[i-1]
//   2. x[n-1] /= b[n-1]
//   3. for i = n-2 down to 1:  x[i] = (x[i] - x[i-1] a[i-1]) / b[d], with d = i-1 in rows and i in columns
// Part 3 reads a neighbour that it has not changed yet, so this is not an exact tridiagonal solve.
#pragma once

#include "harness/rung.h"

template <class T>
struct AdiOf {
  int n, steps;
  T* X;        // [n][n]
  const T* A;  // [n][n]
  T* B;        // [n][n]
};

using Adi = AdiOf<real>;
