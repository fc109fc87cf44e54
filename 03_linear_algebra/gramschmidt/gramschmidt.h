// GRAMSCHM: A = Q R, where Q's columns are orthonormal and R is upper triangular with a positive diagonal.
#pragma once

#include "harness/rung.h"

template <class T>
struct GramSchmidtOf {
  int ni, nj;  // ni >= nj
  const T* A;  // [ni][nj]
  T* Q;        // [ni][nj]
  T* R;        // [nj][nj], with zeros below the diagonal
};

using GramSchmidt = GramSchmidtOf<real>;
