// REDUCTION: sum[0] = x[0] + ... + x[n - 1].
#pragma once

#include "harness/rung.h"

template <class T>
struct ReductionOf {
  int n;
  const T* x;  // [n]
  T* sum;      // [1]
};

using Reduction = ReductionOf<real>;
