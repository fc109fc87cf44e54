// CORR: the correlation of every pair of columns, as NumPy's corrcoef(data, rowvar=False). A constant column
// has correlation 1 with itself and 0 with the others.
#pragma once

#include <cmath>

#include "harness/rung.h"

template <class T>
struct CorrelationOf {
  int rows, columns;
  const T* data;  // [rows][columns]
  T* corr;        // [columns][columns]
  T* centred;     // [rows][columns], room for the data less each column's mean
};

using Correlation = CorrelationOf<real>;

// What gives a centred column length 1, from the sum of its squares. A constant column stays zero.
template <class T>
__host__ __device__ T inverse_length(T squares) {
  return squares == 0 ? 0 : 1 / std::sqrt(squares);
}
