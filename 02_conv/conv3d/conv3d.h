// 3DCONV: each inner cell of B is a weighted sum of 11 of the 3x3x3 cells of A around it. The border of B is
// 0.
#pragma once

#include "harness/rung.h"

template <class T>
struct Conv3dOf {
  int ni, nj, nk;
  const T* A;  // [ni][nj][nk]
  T* B;        // [ni][nj][nk]
};

using Conv3d = Conv3dOf<real>;

// The filter, given a function at(di, dj, dk) for the cell at that offset.
template <class At>
__device__ __forceinline__ auto filter_3x3x3(At at) {
  return -1 * at(-1, -1, -1) + 2 * at(-1, -1, 1) + 5 * at(-1, 0, 1) - 8 * at(-1, 1, 1)  //
         - 3 * at(0, -1, 0) + 6 * at(0, 0, 0) - 9 * at(0, 1, 0)                         //
         + 21 * at(1, -1, -1) + 4 * at(1, -1, 1) + 7 * at(1, 0, 1) + 10 * at(1, 1, 1);
}
