// The arithmetic of a step, a row at a time. It takes 3 1/3 instructions a cell, where the formula has 5.
//
// A cell's right and lower neighbours are also the upper and left neighbours of the cell diagonally below it,
// so that pair is added once for both. And an FMA multiplies one of its terms for free, so a sum needs a
// multiplication only if none of its terms has had one. Every sum spans three rows, so it is enough to
// multiply every third row by a fifth.
#pragma once

#include "../shared/patch.h"
#include "jacobi2d.h"

namespace stencils {

// One term of the sum of each cell of a row. In unrolled loops the compiler knows `scaled`, so it is free.
template <class Row>
struct Terms {
  Row values;
  bool scaled;  // whether they have been multiplied by a fifth

  __device__ __forceinline__ Terms scaled_if(bool wanted) const {
    return each(wanted || scaled, [&](int c) { return wanted && !scaled ? fifth * values[c] : values[c]; });
  }
  __device__ __forceinline__ Terms from_left() const {
    return each(scaled, [&](int c) { return left_of(values, c); });
  }
  __device__ __forceinline__ Terms from_right() const {
    return each(scaled, [&](int c) { return right_of(values, c); });
  }
  __device__ __forceinline__ Terms operator+(const Terms& other) const {
    return each(scaled || other.scaled, [&](int c) {
      const real a = values[c], b = other.values[c];
      return scaled == other.scaled ? a + b : scaled ? fma(fifth, b, a) : fma(fifth, a, b);
    });
  }

  template <class Value>
  __device__ __forceinline__ static Terms each(bool scaled, Value value) {
    Terms terms{{}, scaled};
#pragma unroll
    for (int c = 0; c < Row::size; ++c) terms.values[c] = value(c);
    return terms;
  }
};

template <class Row>
__device__ __forceinline__ Terms<Row> terms_of(const Row& cells, bool scale = false) {
  return Terms<Row>{cells, false}.scaled_if(scale);
}

// For each cell of `row`, its right neighbour plus its lower one.
template <class Row>
__device__ __forceinline__ Terms<Row> pairs_of(const Terms<Row>& row, const Terms<Row>& below) {
  return row.from_right() + below;
}

// The row's next values. `upper` is the pairs of the row above, from the left.
template <class Row>
__device__ __forceinline__ Row means(const Terms<Row>& upper, const Terms<Row>& row,
                                     const Terms<Row>& lower) {
  return (upper + row + lower).scaled_if(true).values;
}

}  // namespace stencils
