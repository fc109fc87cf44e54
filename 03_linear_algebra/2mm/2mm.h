// 2MM: D = alpha (A B) C + beta D
#pragma once

#include "harness/rung.h"

template <class T>
struct TwoMmOf {
  int ni, nj, nk, nl;
  T alpha, beta;
  const T* A;  // [ni][nk]
  const T* B;  // [nk][nj]
  const T* C;  // [nj][nl]
  T* D;        // [ni][nl]
  T* AB;       // [ni][nj], room for A B
};

using TwoMm = TwoMmOf<real>;
