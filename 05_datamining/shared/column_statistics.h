// The mean and the length of every column, in one coalesced pass over the data.
//
// A thread per column gives too few threads, so a block takes only 16 columns, and its threads share out the
// rows. If that still leaves SMs idle, blocks share them out too, and a second, tiny kernel adds up their
// sums. The order of the additions never changes.
#pragma once

#include "device/vec.h"
#include "device/warp.h"
#include "gemm/product.h"
#include "inverse_length.h"
#include "ptx/dependent_launch.h"

enum class Scaling { none, to_unit_length };

// Of the differences from the first row. In double, because the spread comes from a difference of the two.
struct Moments {
  double sum, squares;
};

struct Statistics {
  int rows, columns;
  const real* data;
  Scaling scaling;
  int parts;         // how many blocks share a column
  Moments* of_part;  // [columns][parts]
  Adjustment* adjustments;
};

// A block has 4 x 128 threads, which is a warp for each of its columns.
constexpr int block_columns = 16, block_rows = 128;

// A warp adds up so many Moments.
__device__ inline Moments total_of(const Moments* all, int count, int lane) {
  Moments mine{};
  for (int i = lane; i < count; i += warp_size) mine = {mine.sum + all[i].sum, mine.squares + all[i].squares};
  return {warp_sum(mine.sum), warp_sum(mine.squares)};
}

__device__ inline void set_adjustment(const Statistics& s, int j, Moments total) {
  const double mean = total.sum / s.rows;
  const double scale = s.scaling == Scaling::none ? 1 : inverse_length(total.squares - total.sum * mean);
  s.adjustments[j] = {s.data[j], static_cast<real>(mean), static_cast<real>(scale)};
}

// A thread takes four columns, and every `row_step`-th row.
__global__ static void __launch_bounds__(4 * block_rows, sizeof(real) == 4 ? 2 : 1)
    sum_columns(Statistics s) {
  constexpr int in_flight = 8;
  const int rows = s.rows, columns = s.columns, j = blockIdx.x * block_columns + 4 * threadIdx.x;
  const int row_step = s.parts * block_rows;
  const real* const data = s.data;
  const bool aligned = rows_are_aligned<4>(data, columns);
  griddepcontrol_wait();
  griddepcontrol_launch_dependents();

  Moments moments[4] = {};
  const auto add_rows = [&](auto load_row) {
    const Vec<real, 4> first = load_row(0);
    for (int i = blockIdx.y * block_rows + threadIdx.y; i < rows; i += in_flight * row_step) {
      // Past the last row, the first one stands in: its differences are zero.
      Vec<real, 4> values[in_flight];
#pragma unroll
      for (int r = 0; r < in_flight; ++r)
        values[r] = load_row(i + r * row_step < rows ? i + r * row_step : 0);
#pragma unroll
      for (int v = 0; v < 4 * in_flight; ++v) {
        const double difference = values[v / 4].at[v % 4] - first.at[v % 4];
        moments[v % 4].sum += difference;
        moments[v % 4].squares += difference * difference;
      }
    }
  };
  if (aligned && j + 4 <= columns) {
    add_rows([&](int i) { return load_vec<4>(&data[i * columns + j]); });
  } else if (j < columns) {
    add_rows([&](int i) { return load_ragged<4>(&data[i * columns + j], columns - j, false); });
  }

  __shared__ Moments all[block_columns][block_rows + 1];
#pragma unroll
  for (int e = 0; e < 4; ++e) all[4 * threadIdx.x + e][threadIdx.y] = moments[e];
  __syncthreads();
  const int thread = 4 * threadIdx.y + threadIdx.x, warp = thread / warp_size, lane = thread % warp_size;
  const int column = blockIdx.x * block_columns + warp;
  const Moments total = total_of(all[warp], block_rows, lane);
  if (lane != 0 || column >= columns) return;
  if (s.parts == 1) {
    set_adjustment(s, column, total);
  } else {
    s.of_part[column * s.parts + blockIdx.y] = total;
  }
}

// A warp takes a column.
__global__ static void finish_columns(Statistics s) {
  const int j = blockIdx.x * blockDim.y + threadIdx.y;
  griddepcontrol_wait();
  griddepcontrol_launch_dependents();
  if (j >= s.columns) return;
  const Moments total = total_of(&s.of_part[j * s.parts], s.parts, threadIdx.x);
  if (threadIdx.x == 0) set_adjustment(s, j, total);
}

class ColumnStatistics {
 public:
  ColumnStatistics(Setup& setup, int rows, int columns, const real* data, Scaling scaling) {
    const int sms = device_attribute(cudaDevAttrMultiProcessorCount);
    const int parts = max(1, min(2 * sms / ceil_div(columns, block_columns), rows / (16 * block_rows)));
    Moments* const of_part = setup.scratch<Moments>(static_cast<size_t>(parts) * columns);
    s_ = {rows, columns, data, scaling, parts, of_part, setup.scratch<Adjustment>(columns)};
  }

  // For each column, what centres and scales its values, once `measure` has run.
  const Adjustment* adjustments() const { return s_.adjustments; }

  void measure() const {
    const dim3 grid(ceil_div(s_.columns, block_columns), s_.parts), block(block_columns / 4, block_rows);
    launch_dependent(sum_columns, grid, block, 0, nullptr, s_);
    if (s_.parts > 1)
      launch_dependent(finish_columns, ceil_div(s_.columns, 8), dim3(warp_size, 8), 0, nullptr, s_);
  }

 private:
  Statistics s_;
};
