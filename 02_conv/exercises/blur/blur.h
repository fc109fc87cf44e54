// BLUR: B[i][j] is the sum of weight(di) weight(dj) A[i + di][j + dj], for di and dj from -2 to 2. Cells
// outside A count as 0.
#pragma once

#include "harness/rung.h"

template <class T>
struct BlurOf {
  int rows, columns;
  const T* A;  // [rows][columns]
  T* B;        // [rows][columns]
};

using Blur = BlurOf<real>;

// 1, 4, 6, 4, 1 sixteenths, for d from -2 to 2.
__host__ __device__ constexpr real weight(int d) { return real(d == 0 ? 6 : d * d == 1 ? 4 : 1) / 16; }
