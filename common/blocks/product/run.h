// A few neighbouring values that move together: a Pack (see blocks/pack.h) whose length is the same in either
// precision, so that a thread's share of a tile is too.
#pragma once

#include <cstdint>

#include "harness/rung.h"

template <int length>
struct alignas(length * sizeof(real) < 16 ? length * sizeof(real) : 16) Run {
  real at[length];

  __device__ void operator+=(const Run& other) {
#pragma unroll
    for (int e = 0; e < length; ++e) at[e] += other.at[e];
  }

  // Whether runs that start at a multiple of `length` in any row of this matrix are aligned.
  __device__ static bool fits(const real* matrix, int stride) {
    return (reinterpret_cast<uintptr_t>(matrix) | stride * sizeof(real)) % alignof(Run) == 0;
  }

  // Of which only `count` values exist, maybe none. Zeros stand in for the rest.
  __device__ static Run load(const real* from, int count, bool aligned) {
    if (aligned && count >= length) return *reinterpret_cast<const Run*>(from);
    Run run;
#pragma unroll
    for (int e = 0; e < length; ++e) run.at[e] = e < count ? from[e] : 0;
    return run;
  }
};

using Pair = Run<2>;
using Quad = Run<4>;
