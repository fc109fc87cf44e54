// 2DCONV: each inner cell of B is a weighted sum of the 3x3 cells of A around it. The border of B is 0.
#pragma once

#include "harness/rung.h"

template <class T>
struct Conv2dOf {
  int ni, nj;
  const T* A;  // [ni][nj]
  T* B;        // [ni][nj]
};

using Conv2d = Conv2dOf<real>;

// The filter, given a function at(di, dj) for the cell di rows down and dj columns to the right.
template <class At>
__device__ __forceinline__ auto filter_3x3(At at) {
  return real(0.2) * at(-1, -1) + real(0.5) * at(-1, 0) + real(-0.8) * at(-1, 1) +  //
         real(-0.3) * at(0, -1) + real(0.6) * at(0, 0) + real(-0.9) * at(0, 1) +    //
         real(0.4) * at(1, -1) + real(0.7) * at(1, 0) + real(0.1) * at(1, 1);
}
