// COVAR: the covariance of every pair of columns, as NumPy's cov(data, rowvar=False).
#pragma once

#include "harness/rung.h"

template <class T>
struct CovarianceOf {
  int rows, columns;
  const T* data;  // [rows][columns]
  T* cov;         // [columns][columns]
  T* centred;     // [rows][columns], room for the data less each column's mean
};

using Covariance = CovarianceOf<real>;
