// SCAN: y[i] = x[0] + ... + x[i].
#pragma once

#include "harness/rung.h"

template <class T>
struct ScanOf {
  int n;
  const T* x;  // [n]
  T* y;        // [n]
  T* room;     // [n], room for your own use
};

using Scan = ScanOf<real>;
