// The Gram matrix P'P, summed in double precision, where the product of two floats is exact. A narrow P has
// too few tiles to fill the GPU, so its rows are split into parts, as in a product's split-K.
//
// If tuned/integer_gram.h is tried first, these kernels end at once unless it has declined.
#pragma once

#include <optional>

#include "../shared/factorization/tile.h"
#include "device/tuning.h"
#include "gemm/loaders/predicated.h"
#include "ptx/dependent_launch.h"
#include "tuned/integer_gram.h"

constexpr int gram_blocks_per_sm = 3;

// A block takes one tile, over one part of the rows. It multiplies one slab of them while the next is on its
// way to registers. Converting a float takes longer than multiplying it, so that is done once, on the way to
// shared memory.
__global__ static void __launch_bounds__(tile_threads, gram_blocks_per_sm)
    gram_parts(Submatrix<const real> p, int part_rows, double* parts, const int* done) {
  constexpr int rows = 64 / sizeof(real);
  __shared__ Ring<double> ring;
  const int top = blockIdx.y * tile_size, left = blockIdx.x * tile_size, n = p.columns;
  griddepcontrol_wait();
  if (top > left || (done != nullptr && *done != 0)) return;
  p = p.from(blockIdx.z * part_rows, 0);
  p.rows = min(p.rows, part_rows);

  // A thread loads one column, for one of the two sides. Zeros stand in for what does not exist.
  const int side = threadIdx.x / tile_size, line = threadIdx.x % tile_size,
            column = (side == 0 ? top : left) + line;
  real next[rows];
  const auto load = [&](int first) {
    const real* from = &p.at(first, column);
    const int count = column < n ? p.rows - first : 0;
#pragma unroll
    for (int k = 0; k < rows; ++k, from += p.stride) load_if(k < count, next[k] = 0, from);
  };
  load(0);

  Tile<double> tile;
#pragma unroll 1
  for (unsigned row = 0; row < p.rows; row += rows) {
    const unsigned place = row % ring_steps<double>;
#pragma unroll
    for (int k = 0; k < rows; ++k) ring[side][place + k][line] = next[k];
    load(row + rows);
    __syncthreads();
    tile.subtract<rows>(&ring[0][place], &ring[1][place]);
  }
  // The tile holds the negative of what the subtractions have left.
  tile.for_each([&](int i, int j, double sum) {
    if (top + i < n && left + j < n) parts[(blockIdx.z * n + top + i) * n + left + j] = sum;
  });
}

// Adds the other parts to the first.
__global__ static void add_gram_parts(int n, double* parts, int count, const int* done) {
  griddepcontrol_wait();
  if (done != nullptr && *done != 0) return;
  const int i = blockIdx.x;
  for (int j = i + threadIdx.x; j < n; j += blockDim.x) {
    double sum = 0;
#pragma unroll 16
    for (int part = 0; part < count; ++part) sum += parts[(part * n + i) * n + j];
    parts[i * n + j] = sum;
  }
}

class Gram {
 public:
  // It takes the number of parts that ends soonest, counting whole waves of blocks.
  Gram(Setup& setup, int rows, int most_columns, bool try_integers = false) : part_rows_(rows) {
    if constexpr (integer_gram_is_built) {
      if (try_integers) integers_.emplace(setup, rows, most_columns);
    }
    const int across = ceil_div(most_columns, tile_size), tiles = across * (across + 1) / 2;
    const int wave = gram_blocks_per_sm * device_attribute(cudaDevAttrMultiProcessorCount);
    const auto cost = [&](int part_rows) {
      // Storing a part and adding it up takes as long as some more rows would.
      return ceil_div(tiles * ceil_div(rows, part_rows), wave) * (part_rows + tuned("gram.rows_per_sum"));
    };
    for (int parts = 2; tiles * parts <= 8 * wave; ++parts) {
      const int part_rows = max(32, ceil_div(rows, parts));
      if (cost(part_rows) < cost(part_rows_)) part_rows_ = part_rows;
    }
    parts_ = ceil_div(rows, part_rows_);
    sums_ = setup.scratch<double>(static_cast<size_t>(parts_) * most_columns * most_columns);
  }

  // Gives the upper triangle of P'P, [columns][columns].
  const double* compute(Submatrix<const real> p, cudaStream_t stream) const {
    const int* done = nullptr;
    if constexpr (integer_gram_is_built) {
      if (integers_) done = integers_->compute(p, sums_, stream);
    }
    const int across = ceil_div(p.columns, tile_size);
    launch_dependent(gram_parts, dim3(across, across, parts_), tile_threads, 0, stream, p, part_rows_, sums_,
                     done);
    if (parts_ > 1)
      launch_dependent(add_gram_parts, p.columns, 256, 0, stream, p.columns, sums_, parts_, done);
    return sums_;
  }

 private:
  int part_rows_, parts_;
  double* sums_;
  std::optional<IntegerGram> integers_;
};
