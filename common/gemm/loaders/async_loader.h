// Brings tiles of an operand into shared memory as they are, with cp.async (sm_80 and later). A warp's copies
// run along the rows of the matrix, so they are quick however those are aligned.
#pragma once

#include "device/warp.h"
#include "gemm/loaders/predicated.h"
#include "gemm/product.h"
#include "ptx/cp_async.h"
#include "ptx/ldmatrix.h"

// A lane's share of 16 lines, as tensor cores want it (ptx/mma.h): every 4th k of lines i and i + 8.
template <int depth>
struct Fragment {
  real at[2][depth / 4];
};

// A warp reads 8 lines by 4 k at a time. A swizzle or a sector of padding puts those in different banks.
template <int lines, int depth, bool lines_are_rows>
struct alignas(128) SharedTile {
  static constexpr int height = lines_are_rows ? lines : depth, width = lines_are_rows ? depth : lines;
  static constexpr int pitch = lines_are_rows ? width : width + 32 / sizeof(real);

  real values[height * pitch];

  __device__ static int index(int row, int column) {
    return row * pitch +
           (lines_are_rows ? column ^ static_cast<int>(4 * row % (128 / sizeof(real))) : column);
  }

  template <int slice>
  __device__ __forceinline__ Fragment<slice> fragment(unsigned first_line, int first_k) const {
    const unsigned lane = threadIdx.x % warp_size;
    Fragment<slice> mine;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const real* const corner = &values[(first_line + 8 * half) * (lines_are_rows ? pitch : 1)];
#pragma unroll
      for (int i = 0; i < slice / 4; ++i) {
        const int k = first_k + 4 * i;
        if constexpr (!lines_are_rows) {
          mine.at[half][i] = corner[index(k + lane % 4, lane / 4)];
        } else if constexpr (sizeof(real) == 8) {
          mine.at[half][i] = corner[index(lane / 4, k + lane % 4)];
        } else if (i % 4 == 0) {
          uint32_t words[4];
          ldmatrix_x4(words, &corner[index(lane % 8, k + lane / 8 * 4)]);
          memcpy(&mine.at[half][i], words, sizeof words);
        }
      }
    }
    return mine;
  }
};

// This many neighbouring `threads` share the copies, which have `width` values each.
template <int lines, int depth, bool lines_are_rows, int threads, int width>
class AsyncLoader {
 public:
  using Tile = SharedTile<lines, depth, lines_are_rows>;

  __device__ AsyncLoader(const Operand& operand, int first_line, int line_count, int length)
      : stride_(operand.stride),
        lines_left_(line_count - first_line - (lines_are_rows ? my_row() : my_column())),
        length_left_(length - (lines_are_rows ? my_column() : my_row())),
        mine_(operand.data + offset(my_row(), my_column()) +
              (lines_are_rows ? offset(first_line, 0) : first_line)),
        adjustments_(operand.adjustments == nullptr || lines_left_ <= 0
                         ? nullptr
                         : operand.adjustments + first_line + my_column()) {}

  // Zeros stand in for whatever lies past the operand's edges. There is no branch here, so the compiler can
  // spread the copies among the arithmetic.
  __device__ __forceinline__ void start(Tile& tile, int first_k) const {
    const real* const from = mine_ + (lines_are_rows ? first_k : offset(first_k, 0));
    for_each_piece(tile, first_k, [&](real* to, unsigned distance, bool present) {
      cp_async_or_zero<width * sizeof(real)>(to, from + distance, present);
    });
  }

  // Each thread adjusts the values that it has copied, once they are here. They all share their columns.
  __device__ __forceinline__ void adjust(Tile& tile, int first_k) const {
    if (adjustments_ == nullptr) return;
    Adjustment of_column[width];
#pragma unroll
    for (int e = 0; e < width; ++e) of_column[e] = in_global(adjustments_)[e];
    for_each_piece(tile, first_k, [&](real* piece, unsigned /*distance*/, bool present) {
      Vec<real, width> values = load_vec<width>(piece);
#pragma unroll
      for (int e = 0; e < width; ++e) values[e] = present ? of_column[e](values[e]) : 0;
      store_vec(piece, values);
    });
  }

  __device__ void finish(Tile& /*tile*/) const {}

 private:
  // Neighbouring threads cover so many values of a row.
  static constexpr int span = lines_are_rows ? 128 / sizeof(real) : lines, across = span / width;

  __device__ static int my_row() { return threadIdx.x % threads / across; }
  __device__ static int my_column() { return threadIdx.x % across * width; }
  __device__ unsigned offset(unsigned row, unsigned column) const { return row * stride_ + column; }

  template <class Visit>
  __device__ __forceinline__ void for_each_piece(Tile& tile, int first_k, Visit visit) const {
    const int rows_left = lines_are_rows ? lines_left_ : length_left_ - first_k;
    const int columns_left = lines_are_rows ? length_left_ - first_k : lines_left_;
#pragma unroll
    for (int down = 0; down < Tile::height; down += threads / across) {
      // The swizzle repeats after 8 rows.
      real* const to =
          &tile.values[Tile::index(my_row() + down % 8, my_column()) + down / 8 * 8 * Tile::pitch];
#pragma unroll
      for (int right = 0; right < Tile::width; right += span)
        visit(to + right, offset(down, right), down < (right < columns_left ? rows_left : 0));
    }
  }

  int stride_, lines_left_, length_left_;  // the last two from this thread's first value on
  const real* mine_;
  const Adjustment* adjustments_;
};
