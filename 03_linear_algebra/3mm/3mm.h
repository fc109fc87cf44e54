// 3MM: G = (A B)(C D)
#pragma once

#include "harness/rung.h"

template <class T>
struct ThreeMmOf {
  int ni, nj, nk, nl, nm;
  const T* A;  // [ni][nk]
  const T* B;  // [nk][nj]
  const T* C;  // [nj][nm]
  const T* D;  // [nm][nl]
  T* G;        // [ni][nl]
  T* AB;       // [ni][nj], room for A B
  T* CD;       // [nj][nl], room for C D
};

using ThreeMm = ThreeMmOf<real>;
