// From a thread's sums to the result in memory: alpha and beta, ragged edges, and the mirrored triangle.
//
// A thread's sums are an array of Vecs, each of neighbours in a row. They lie in the tile as an `origin` and
// a Layout say: Layout::at(r) is how far Vec r is from the origin. The compiler folds that into the address.
#pragma once

#include "gemm/loaders/predicated.h"
#include "gemm/scheduler/schedule.h"
#include "ptx/prefetch.h"

using Vec2 = Vec<real, 2>;
using Vec4 = Vec<real, 4>;

// Writes some of a thread's values. It works in two halves, since loading and storing each value in turn
// would wait for memory every time: the constructor starts to load all the old values, and `store` finishes.
template <class Layout, int count, int length>
class Writer {
 public:
  // `origin` is in the result. If `mirrored`, (i, j) goes to c[j][i].
  __device__ __forceinline__ Writer(const Product& p, Place origin, bool mirrored)
      : down_(mirrored ? 1 : p.c_stride),
        across_(mirrored ? p.c_stride : 1),
        mine_(p.c + ptrdiff_t{origin.row} * down_ + ptrdiff_t{origin.column} * across_),
        room_{p.m - origin.row, p.n - origin.column},
        diagonal_(p.is_symmetric() ? origin.column - origin.row + !mirrored : far),
        idle_((mirrored && !p.is_symmetric()) || room_.row <= 0),
        in_vecs_(!mirrored && (length == 1 || rows_are_aligned<length>(p.c, p.c_stride)) &&
                 is_wanted({last().row, 0}) && last().column + length <= room_.column) {
    if (p.beta == 0 || idle_) return;
    for_each([&](int r, const Vec<real, length>* vec) { old_[r] = *vec; },
             [&](int r, int e, bool wanted, const real* value) { load_if(wanted, old_[r].at[e], value); });
  }

  __device__ __forceinline__ void store(const Product& p, const Vec<real, length>* sums) {
    if (idle_) return;
#pragma unroll
    for (int v = 0; v < count * length; ++v) {
      real& value = old_[v / length].at[v % length];
      value = p.alpha * sums[v / length].at[v % length] + p.beta * value;
    }
    for_each([&](int r, Vec<real, length>* vec) { *vec = old_[r]; },
             [&](int r, int e, bool wanted, real* value) { store_if(wanted, value, old_[r].at[e]); });
  }

 private:
  static constexpr int far = 1 << 30;

  __device__ static constexpr Place last() { return Layout::at(count - 1); }

  __device__ __forceinline__ bool is_wanted(Place at) const {
    return at.row < (at.column < room_.column ? min(room_.row, diagonal_ + at.column) : 0);
  }

  // A Vec at a time where that is possible, else a value at a time.
  template <class OnVec, class OnValue>
  __device__ __forceinline__ void for_each(OnVec on_vec, OnValue on_value) const {
    if (in_vecs_) {
#pragma unroll
      for (int r = 0; r < count; ++r) {
        on_vec(r, reinterpret_cast<Vec<real, length>*>(mine_ + ptrdiff_t{down_} * Layout::at(r).row +
                                                       Layout::at(r).column));
      }
      return;
    }
#pragma unroll
    for (int v = 0; v < count * length; ++v) {
      const Place at = Layout::at(v / length) + Place{0, v % length};
      on_value(v / length, v % length, is_wanted(at),
               mine_ + ptrdiff_t{down_} * at.row + ptrdiff_t{across_} * at.column);
    }
  }

  int down_, across_;
  real* mine_;
  Place room_;    // from the origin to the result's edges
  int diagonal_;  // how many rows of the origin's column, from the origin down, are on this side of it
  bool idle_, in_vecs_;
  Vec<real, length> old_[count] = {};
};

// Leaves sums as they are, in a tile that someone else will add up.
template <class Layout, int count, int length>
__device__ __forceinline__ void store_sums(real* tile, int stride, const Vec<real, length> (&sums)[count],
                                           Place origin) {
#pragma unroll
  for (int r = 0; r < count; ++r) {
    const Place at = origin + Layout::at(r);
    store_vec(&tile[at.row * stride + at.column], sums[r]);
  }
}

// Asks for a box of a matrix to be brought into the L2 cache, by this many neighbouring threads.
template <int threads>
__device__ __forceinline__ void prefetch_box(const real* corner, int stride, int rows, int columns) {
  constexpr int piece = 2 * sector_size;  // a request for each sector would hold up the warp that asks
#pragma unroll 1
  for (int column = threadIdx.x % 4 * piece; column < columns; column += 4 * piece) {
#pragma unroll 1
    for (int row = threadIdx.x % threads / 4; row < rows; row += threads / 4)
      prefetch(&corner[row * stride + column]);
  }
}

// A tile's old values will be needed at the end; have them waiting.
template <int rows, int columns, int threads>
__device__ __forceinline__ void prefetch_result(const Product& p, const Task& task) {
  if (p.beta == 0 || task.first_step > 0) return;  // one of a tile's parts is enough
  const int height = min(rows, p.m - task.top), width = min(columns, p.n - task.left);
  prefetch_box<threads>(&p.c[task.top * p.c_stride + task.left], p.c_stride, height, width);
  if (p.is_symmetric())
    prefetch_box<threads>(&p.c[task.left * p.c_stride + task.top], p.c_stride, width, height);
}

// The kernel that adds up the parts of the cut tiles, if there are any, and writes their results.
void launch_add_parts(const Product& p, const Schedule& schedule, cudaStream_t stream);
