// BUG_OUTER: A[i][j] = u[i] v[j].
#pragma once

#include "harness/rung.h"

template <class T>
struct BugOuterOf {
  int rows, columns;
  const T* u;  // [rows]
  const T* v;  // [columns]
  T* A;        // [rows][columns]
};

using BugOuter = BugOuterOf<real>;
