// BUG_SQUARE: y[i] = x[i] x[i].
#pragma once

#include "harness/rung.h"

template <class T>
struct BugSquareOf {
  int n;
  const T* x;  // [n]
  T* y;        // [n]
};

using BugSquare = BugSquareOf<real>;
