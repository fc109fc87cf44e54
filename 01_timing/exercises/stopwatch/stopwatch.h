// What the grader's driver gets. Students need only stopwatch.cu.
#pragma once

#include "harness/rung.h"

template <class T>
struct TimedOf {
  int n;
  const T* x;  // [n]
  T* y;        // [n]
};

using Timed = TimedOf<real>;
