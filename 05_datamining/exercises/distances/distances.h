// DISTANCES: D[i][j] is the square of the distance between points i and j, which lie at (x, y, z).
#pragma once

#include "harness/rung.h"

template <class T>
struct DistancesOf {
  int n;
  const T* x;  // [n]
  const T* y;  // [n]
  const T* z;  // [n]
  T* D;        // [n][n]
};

using Distances = DistancesOf<real>;

template <class T>
__host__ __device__ T squared(T dx, T dy, T dz) {
  return dx * dx + dy * dy + dz * dz;
}
