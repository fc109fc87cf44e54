// Away from the borders, a run of steps can add without multiplying, which takes 1 1/2 instructions a cell.
// One multiplication at the end then makes up for all of them.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "../shared/patch.h"
#include "jacobi1d.h"

namespace stencils {

template <class Row>
__device__ __forceinline__ Row sums_of_three(const Row& now) {
  Row next;
#pragma unroll
  for (int c = 0; c < Row::size; c += 2) {
    const real pair = now[c] + now[c + 1];
    next[c] = left_of(now, c) + pair;
    next[c + 1] = pair + right_of(now, c + 1);
  }
  return next;
}

// A pass as so many runs, each of an even length. Rounding the factor that ends a run would push every run
// the same way, so it comes in two parts, high + low.
struct Runs {
  static constexpr int longest = 40;
  static constexpr real largest_cell = std::numeric_limits<real>::max() / 0x1p64;  // 3^40 < 2^64

  explicit Runs(int steps) : count(std::max(ceil_div(steps, longest), 1)), length(steps / count / 2 * 2) {
    const long double factor = std::pow(static_cast<long double>(third), length);
    high = static_cast<real>(factor);
    low = static_cast<real>(factor - high);
  }

  // Gives how many steps it took: none if a cell is so large that the sums may overflow. Later cells are
  // means of these, and so no larger.
  template <class Row>
  __device__ __forceinline__ int advance(Row& cells) const {
    real largest = 0;
#pragma unroll
    for (int c = 0; c < Row::size; ++c) largest = fmax(largest, fabs(cells[c]));
    if (__any_sync(all_lanes, largest > largest_cell)) return 0;
    for (int run = 0; run < count; ++run) {
#pragma unroll 1
      for (int t = 0; t < length; t += 2) cells = sums_of_three(sums_of_three(cells));
#pragma unroll
      for (int c = 0; c < Row::size; ++c) cells[c] = fma(high, cells[c], low * cells[c]);
    }
    return count * length;
  }

  int count, length;
  real high, low;
};

}  // namespace stencils
