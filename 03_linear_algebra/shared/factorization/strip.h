// Eight steps of the elimination, for one row of L or one column of U, in one thread's registers.
#pragma once

#include "tile.h"

// A division or a root would branch to handle rare operands, and the compiler moves no other work across a
// branch. So these refine the hardware's estimates themselves, for x from 2^-126 to 2^126 (double: 2^1022).
__device__ __forceinline__ float reciprocal(float x) {
  float estimate = 0;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
  return estimate + estimate * (1 - x * estimate);
}

__device__ __forceinline__ double reciprocal(double x) {
  double estimate = 0;  // of 20 bits. The series for 1 / (1 - error) triples them
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  const double error = 1 - x * estimate;
  return estimate + estimate * (error + error * error);
}

__device__ __forceinline__ double reciprocal_root(double x) {
  double estimate = 0;  // likewise, by the series for 1 / sqrt(1 - error)
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  const double error = 1 - x * estimate * estimate;
  return estimate + estimate * error * (0.5 + 0.375 * error);
}

// Off the diagonal: the other factor's 8x8 triangle is finished, and starts at line `first` of `other`. A row
// of L has nothing to divide by, as U's diagonal is 1.
template <bool divides, class T>
__device__ __forceinline__ void solve_strip(Vec<T, strip>& line, const SharedRow<T>* other, int first) {
#pragma unroll
  for (int k = 0; k < strip; ++k) {
    const Vec<T, strip> triangle = load_vec<strip>(&other[k][first]);
    if (divides) line[k] *= reciprocal(triangle[k]);
#pragma unroll
    for (int j = k + 1; j < strip; ++j) line[j] -= line[k] * triangle[j];
  }
}

// On the diagonal, the 8x8 square has to be factored first. Every pivot of the whole matrix passes through
// here, one after the other, so each thread factors the square for itself rather than wait for another.
// A line that crosses the square must round as the square does, which naming `fma` makes sure of.
template <bool is_column, bool cholesky, class T>
__device__ __forceinline__ void factor_strip(Vec<T, strip>& line, const SharedRow<T>* rows, int first) {
  Vec<T, strip> a[strip];  // negated, as in the tile
#pragma unroll
  for (int k = 0; k < strip; ++k) a[k] = load_vec<strip>(&rows[k][first]);
#pragma unroll
  for (int k = 0; k < strip; ++k) {
    const T scale = cholesky ? reciprocal_root(-a[k][k]) : reciprocal(-a[k][k]);
    // Cholesky's L is U transposed, so only the upper triangle is read.
    const auto u = [&](int j) { return -a[k][j] * scale; };
    const auto l = [&](int i) { return cholesky ? u(i) : -a[i][k]; };
    if (is_column) line[k] *= scale;
#pragma unroll
    for (int j = k + 1; j < strip; ++j) {
      line[j] = fma(-line[k], is_column ? l(j) : u(j), line[j]);
#pragma unroll
      for (int i = k + 1; i < strip; ++i) a[i][j] = fma(l(i), u(j), a[i][j]);
    }
  }
}
