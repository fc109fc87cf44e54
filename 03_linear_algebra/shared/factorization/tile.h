// A 64x64 tile of the matrix, held in a block's registers as 8x4 elements a thread.
#pragma once

#include "device/grid_sync.h"
#include "ptx/mma.h"
#include "submatrix.h"

constexpr int tile_size = 64, tile_area = tile_size * tile_size, tile_threads = 128;
constexpr int strip = 8;  // steps that are finished together

// One step's values of one factor. The padding lets a warp read several steps without bank conflicts.
template <class T>
using SharedRow = Vec<T, tile_size + Vec<T>::size>;

// The latest steps of both factors: as many as leave a block under 48 KB. Step k is in row k % ring_steps.
template <class T>
constexpr unsigned ring_steps = 256 / sizeof(T);

template <class T>
using Ring = SharedRow<T>[2][ring_steps<T>];

// It holds the elements negated, since tensor cores can only add.
template <class T>
class Tile {
 public:
  // Zeros. The elements lie as the tensor cores need them. Without those, lanes 1 apart share their rows and
  // lanes 2 apart their columns: shared memory serves 16-byte loads twice as fast in those two patterns.
  __device__ __forceinline__ Tile() {
    const unsigned t = threadIdx.x;
    row_ = strip * ((on_tensor_cores ? t % 4 : t / 2 % 2 + t / 16 % 2 * 2) + t / 64 * 4);
    column_ = 4 * ((on_tensor_cores ? t / 4 % 8 : t % 2 + t / 4 % 4 * 2) + t / 32 % 2 * 8);
  }

  // Calls visit(row, column, negated element) for each of this thread's elements.
  template <class Visit>
  __device__ __forceinline__ void for_each(Visit visit) {
#pragma unroll
    for (int e = 0; e < strip * 4; ++e) visit(row_ + e / 4, column_ + e % 4, own_[e / 4][e % 4]);
  }

  // Past the matrix's edges, the tile is filled up from the identity.
  __device__ __forceinline__ void load(const Submatrix<const T>& from, bool diagonal) {
    if (from.has(tile_size - 1, tile_size - 1) && rows_are_aligned<4>(from.corner, from.stride)) {
#pragma unroll
      for (int i = 0; i < strip; ++i) own_[i] = load_vec<4>(&from.at(row_ + i, column_));
    } else {
      for_each([&](int i, int j, T& own) { own = from.has(i, j) ? from.at(i, j) : diagonal && i == j; });
    }
    for_each([](int /*i*/, int /*j*/, T& own) { own = -own; });
  }

  // element[i][j] -= lefts[k][i] * rights[k][j], for some steps k.
  template <int steps>
  __device__ __forceinline__ void subtract(const SharedRow<T>* lefts, const SharedRow<T>* rights) {
    if constexpr (on_tensor_cores) {
      subtract_on_tensor_cores<steps>(lefts, rights);
    } else {
#pragma unroll
      for (int k = 0; k < steps; ++k) {
        const auto l = load_vec<strip>(&lefts[k][row_]);
        const auto u = load_vec<4>(&rights[k][column_]);
#pragma unroll
        for (int e = 0; e < strip * 4; ++e) own_[e / 4][e % 4] += l[e / 4] * u[e % 4];
      }
    }
  }

  // Copy out the negated strip of columns, or of rows, that starts at `first`.
  __device__ __forceinline__ void store_columns(unsigned first, Vec<T, strip>* to) const {
    if (column_ / strip * strip != first) return;
#pragma unroll
    for (int i = 0; i < strip; ++i) store_vec(&to[row_ + i][column_ % strip], own_[i]);
  }

  __device__ __forceinline__ void store_rows(unsigned first, SharedRow<T>* to) const {
    if (row_ != first) return;
#pragma unroll
    for (int i = 0; i < strip; ++i) store_vec(&to[i][column_], own_[i]);
  }

 private:
  static constexpr bool on_tensor_cores = sizeof(T) == 8 && BUILD_ARCH >= 80;

  // A warp has 32x32 elements. Which lines and steps count as which of the instruction's is free. This choice
  // (the instruction's rows are our columns) makes every load 16 bytes wide and free of bank conflicts.
  template <int steps>
  __device__ __forceinline__ void subtract_on_tensor_cores(const SharedRow<T>* lefts,
                                                           const SharedRow<T>* rights) {
    const unsigned g = threadIdx.x / 4 % 8, t = threadIdx.x % 4;
#pragma unroll
    for (int four = 0; four < steps / 4; ++four) {
      const unsigned k = four / 2 * 8 + t % 2 + t / 2 * 4 + four % 2 * 2;
      const auto l = load_vec<4>(&lefts[k][threadIdx.x / 64 * 32 + 4 * g]);
      const auto u = load_vec<4>(&rights[k][column_]);
#pragma unroll
      for (int e = 0; e < 8; ++e) {
        const int i = e % 4, j = e / 4 * 2;
        double d[4] = {own_[i][j], own_[i + 4][j], own_[i][j + 1], own_[i + 4][j + 1]};
        mma_m16n8k4_f64(d, u[j], u[j + 1], l[i]);
        own_[i][j] = d[0], own_[i + 4][j] = d[1], own_[i][j + 1] = d[2], own_[i + 4][j + 1] = d[3];
      }
    }
  }

  unsigned row_, column_;
  Vec<T, 4> own_[strip] = {};
};
