// MATVEC_T: y[j] is the sum over i of A[i][j] x[i].
#pragma once

#include "harness/rung.h"

template <class T>
struct MatvecTOf {
  int rows, columns;
  const T* A;  // [rows][columns]
  const T* x;  // [rows]
  T* y;        // [columns]
};

using MatvecT = MatvecTOf<real>;
