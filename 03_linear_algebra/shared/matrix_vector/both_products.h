// A x and A' y in one pass over A. Each value of A, once in a register, goes into the sum of its row and into
// the sum of its column. A tile yields a part of each of those sums, and a second kernel adds up the parts.
#pragma once

#include "matrix_tiles.h"

// How many values of a row one thread holds.
constexpr int narrow_strips = 2 * vec_size, wide_strips = 4 * vec_size;

// A thread keeps `count` values of x and of the column sums, and loads as many from `batch` rows at a time.
template <int count, int batch, int width>
__global__ static void __launch_bounds__(Tiles::threads, count == wide_strips ? 2 : 3)
    multiply_tile(Matrix A, int slab_rows, const real* x, PartialSums row_sums, const real* y,
                  PartialSums column_sums) {
  griddepcontrol_launch_dependents();
  const int lanes = count == wide_strips ? warp_size : blockDim.x;
  const int j = blockIdx.x * lanes * count + threadIdx.x * width;
  const int end = min(A.rows, static_cast<int>(blockIdx.y + 1) * slab_rows);

  Vec<real, count> xs = {}, sums = {};
  if (row_sums.wanted()) load_striped<width>(xs, x + j, A.columns - j, lanes);

  for (int first = blockIdx.y * slab_rows; first < end; first += batch * blockDim.y) {
    Vec<real, count> rows[batch];
    real ys[batch];
#pragma unroll
    for (int r = 0; r < batch; ++r) {
      const int i = first + r * blockDim.y + threadIdx.y;
      load_striped<width, Hint::streaming>(rows[r], A.row(i) + j, A.left(i, j), lanes);
      ys[r] = i < end && column_sums.wanted() ? y[i] : 0;
    }
#pragma unroll
    for (int r = 0; r < batch; ++r) {
      const int i = first + r * blockDim.y + threadIdx.y;
      sums.add_scaled(ys[r], rows[r]);
      const real sum = sum_over_lanes(rows[r].dot(xs), lanes);
      if (threadIdx.x == 0 && i < end && row_sums.wanted()) row_sums.part(blockIdx.x)[i] = sum;
    }
  }

  if (!column_sums.wanted()) return;
  fold_rows<Tiles::threads>(sums, lanes, blockDim.y);
  if (threadIdx.y == 0) store_striped<width>(column_sums.part(blockIdx.y) + j, sums, A.columns - j, lanes);
}

template <int count, int batch>
static Job both_products_with(Setup& setup, Matrix A, const real* x, Destination Ax, const real* y,
                              Destination Aty) {
  const auto kernel = rows_are_aligned(A.values, A.columns) ? multiply_tile<count, batch, vec_size>
                                                            : multiply_tile<count, batch, 1>;
  const Tiles tiles(kernel, A.rows, A.columns, count, batch);
  const PartialSums row_sums(setup, Ax, A.rows, tiles.grid.x),
      column_sums(setup, Aty, A.columns, tiles.grid.y);
  return [=] {
    kernel<<<tiles.grid, tiles.block>>>(A, tiles.slab_rows, x, row_sums, y, column_sums);
    finish(row_sums, column_sums);
  };
}

// For one product alone, give the other an empty Destination.
static inline Job both_products(Setup& setup, Matrix A, const real* x, Destination Ax, const real* y,
                                Destination Aty) {
  // Both keep 128 bytes a thread under way. Wide strips leave fewer parts, if the matrix can fill them.
  return A.columns > warp_size * narrow_strips
             ? both_products_with<wide_strips, 2>(setup, A, x, Ax, y, Aty)
             : both_products_with<narrow_strips, 4>(setup, A, x, Ax, y, Aty);
}
