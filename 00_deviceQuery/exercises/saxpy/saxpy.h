// What the grader's driver gets. Students need only saxpy.cu.
#pragma once

#include "harness/rung.h"

template <class T>
struct SaxpyOf {
  int n;
  const T* x;  // [n]
  T* y;        // [n]
};

using Saxpy = SaxpyOf<real>;
