// What the grader's driver gets. Students need only first_kernel.cu.
#pragma once

#include "harness/rung.h"

template <class T>
struct FirstKernelOf {
  int n;
  T* x;  // [n]
};

using FirstKernel = FirstKernelOf<real>;
