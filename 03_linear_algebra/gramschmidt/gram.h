// The Gram matrix P'P, summed in double precision, where the product of two floats is exact. A narrow P has
// too few tiles to fill the GPU, so its rows are split into parts, as in a product's split-K.
//
// If tuned/integer_gram.h is tried first, these kernels end at once unless it has declined.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <optional>

#include "../shared/factorization/tile.h"
#include "device/tuning.h"
#include "ptx/dependent_launch.h"
#include "tuned/integer_gram.h"

// Starts to copy the first `count` rows and 64 columns of p, `width` values at a time. Zeros stand in for
// what does not exist.
template <int count, int width>
__device__ __forceinline__ void start_copying(SharedRow<real>* to, const Submatrix<const real>& p) {
  constexpr int across = tile_size / width;
#pragma unroll
  for (int first = 0; first < count; first += tile_threads / across) {
    const int i = first + threadIdx.x / across, j = threadIdx.x % across * width;
    if (p.has(i, j)) {
      __pipeline_memcpy_async(&to[i][j], &p.at(i, j), width * sizeof(real));
    } else {
      store_vec(&to[i][j], Vec<real, width>{});
    }
  }
}

constexpr int gram_blocks_per_sm = 4;

// A block takes one tile, over one part of the rows. It multiplies one slab of them while the next three
// arrive.
template <int width>
__global__ static void __launch_bounds__(tile_threads, gram_blocks_per_sm)
    gram_parts(Submatrix<const real> p, int part_rows, double* parts, const int* done) {
  constexpr int stages = 4, rows = ring_steps<real> / stages;
  __shared__ Ring<real> ring;
  const int top = blockIdx.y * tile_size, left = blockIdx.x * tile_size, n = p.columns;
  griddepcontrol_wait();
  if (top > left || (done != nullptr && *done != 0)) return;
  p = p.from(blockIdx.z * part_rows, 0);
  p.rows = min(p.rows, part_rows);

  const auto start = [&](unsigned row) {
    start_copying<rows, width>(&ring[0][row % ring_steps<real>], p.from(row, top));
    start_copying<rows, width>(&ring[1][row % ring_steps<real>], p.from(row, left));
    __pipeline_commit();
  };
  for (int stage = 0; stage < stages - 1; ++stage) start(stage * rows);

  Tile<double> tile;
#pragma unroll 1
  for (unsigned row = 0; row < p.rows; row += rows) {
    __pipeline_wait_prior(stages - 2);
    __syncthreads();
    start(row + (stages - 1) * rows);
    tile.subtract<rows>(&ring[0][row % ring_steps<real>], &ring[1][row % ring_steps<real>]);
  }
  tile.for_each([&](int i, int j, double negated_sum) {
    if (top + i < n && left + j < n) parts[(blockIdx.z * n + top + i) * n + left + j] = -negated_sum;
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
    const auto kernel = rows_are_aligned(p.corner, p.stride) ? gram_parts<vec_size> : gram_parts<1>;
    launch_dependent(kernel, dim3(across, across, parts_), tile_threads, 0, stream, p, part_rows_, sums_,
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
