// Floats in a form that FP16 tensor cores can multiply at FP32's accuracy (after Ootomo and Yokota, 2022).
//
//   x = scale * (high + weight * low)
//
// `high` is x's first 11 bits and `low` the next 11, both FP16. Then x y takes three products: the fourth,
// low by low, is about one rounding. FP16's range is narrow, so the scale is the power of two that brings the
// largest of some neighbours just below 2^16. A band of 32 lines by 64 of the depth takes the first of these
// forms in which its smallest value loses no bits. Each costs more to multiply than the one before.
//
//   down to 2^-17 of the largest     one scale, and a weight of 1
//   down to 2^-29                    one scale, and a weight of 2^-11
//   the same in each line's stretch  a scale for each line, and that weight
//   anything, infinities too         those stretches are stored `raw`, and the ordinary cores multiply them
#pragma once

#include "gemm/scheduler/schedule.h"

constexpr int split_lines = 128, split_depth = 64, band_lines = 32, tile_bands = split_lines / band_lines;
constexpr float low_weight = 1.0F / 2048;
constexpr float raw = 0;  // in place of a scale

// 128 lines by 64 of the depth, swizzled. A piece has eight FP16 values; or, in a raw stretch, four floats in
// `high` and the next four in `low`.
struct SplitValues {
  static constexpr int pieces_a_line = split_depth / 8;

  uint4 high[split_lines * pieces_a_line], low[split_lines * pieces_a_line];
};

// It lies in global memory exactly as the tensor cores want it in shared memory. So one plain copy loads it,
// whatever the operand's strides, alignment and ragged edges were.
struct alignas(1024) SplitTile : SplitValues {
  float scale[split_lines];
  float band_scale[tile_bands], weight[tile_bands];  // the scale is 0 where the lines have their own
  unsigned bands_done;                               // for a product that runs beside the split

  static constexpr int used_bytes = sizeof(SplitValues) + sizeof scale + sizeof band_scale + sizeof weight;
};

// Both operands in scratch memory, b and then a, as panels of 128 lines with a tile for each step. An a that
// is b is left out.
struct SplitOperands {
  SplitTile* b;
  unsigned steps, b_panels, a_panels;

  __host__ __device__ SplitOperands(const Product& p, void* memory = nullptr)
      : b(static_cast<SplitTile*>(memory)),
        steps(ceil_div(p.k, split_depth)),
        b_panels(ceil_div(p.n, split_lines)),
        a_panels(p.symmetry == Symmetry::own ? 0 : ceil_div(p.m, split_lines)) {}

  __host__ __device__ size_t tiles() const { return size_t{a_panels + b_panels} * steps; }
  size_t bytes() const { return tiles() * sizeof(SplitTile); }

  __device__ SplitTile* panel_with(bool of_a, unsigned line) const {
    return b + size_t{(of_a && a_panels != 0 ? b_panels : 0) + line / split_lines} * steps;
  }
  __device__ const SplitTile* left(const Task& task, int term) const {
    return panel_with(term == 0, task.top);
  }
  __device__ const SplitTile* right(const Task& task, int term) const {
    return panel_with(term != 0, task.left);
  }
};

// Queues the kernel that fills them.
void launch_split(const Product& p, const Schedule& schedule, bool always_weighted, cudaStream_t stream);
