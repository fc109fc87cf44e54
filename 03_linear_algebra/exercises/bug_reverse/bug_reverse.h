// BUG_REVERSE: y[i] = x[n - 1 - i].
#pragma once

#include "harness/rung.h"

template <class T>
struct BugReverseOf {
  int n;
  const T* x;  // [n]
  T* y;        // [n]
};

using BugReverse = BugReverseOf<real>;
