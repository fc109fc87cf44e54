// DOITGEN: sum[r] = A[r] C4, for each of nr matrices A[r]
#pragma once

#include "harness/rung.h"

template <class T>
struct DoitgenOf {
  int nr, nq, np;
  const T* A;   // [nr][nq][np]
  const T* C4;  // [np][np]
  T* sum;       // [nr][nq][np]
};

using Doitgen = DoitgenOf<real>;
