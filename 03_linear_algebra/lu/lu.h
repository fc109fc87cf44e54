// LU: A = L U in place, without pivoting. L takes the diagonal; U's diagonal of ones is not stored.
#pragma once

#include "harness/rung.h"

template <class T>
struct LuOf {
  int n;
  T* A;  // [n][n]
};

using Lu = LuOf<real>;
