// HISTOGRAM: counts[b] is how many elements of x have bin_of(element, bins) == b. There are at most 8192
// bins.
#pragma once

#include "harness/rung.h"

template <class T>
struct HistogramOf {
  int n, bins;
  const T* x;  // [n]
  T* counts;   // [bins]
};

using Histogram = HistogramOf<real>;

// For x from 0 to 1.
__host__ __device__ inline int bin_of(real x, int bins) {
  const int bin = static_cast<int>(x * static_cast<real>(bins));
  return bin < bins ? bin : bins - 1;
}
