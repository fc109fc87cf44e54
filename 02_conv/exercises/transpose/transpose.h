// TRANSPOSE: B[j][i] = A[i][j].
#pragma once

#include "harness/rung.h"

template <class T>
struct TransposeOf {
  int rows, columns;
  const T* A;  // [rows][columns]
  T* B;        // [columns][rows]
};

using Transpose = TransposeOf<real>;
