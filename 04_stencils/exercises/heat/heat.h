// HEAT: each step replaces every inner cell of A by heat(the 3x3 cells around it). The outermost cells never
// change.
#pragma once

#include "harness/rung.h"

template <class T>
struct HeatOf {
  int n, steps;
  T* A;  // [n][n]
  T* B;  // [n][n], room for your own use
};

using Heat = HeatOf<real>;

// A cell's next value, given a function at(di, dj) for the cell di rows down and dj columns to the right.
template <class At>
__device__ __forceinline__ auto heat(At at) {
  return real(0.5) * at(0, 0) + real(0.1) * ((at(0, -1) + at(0, 1)) + (at(-1, 0) + at(1, 0))) +
         real(0.025) * ((at(-1, -1) + at(-1, 1)) + (at(1, -1) + at(1, 1)));
}
