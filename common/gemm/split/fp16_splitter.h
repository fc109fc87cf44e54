// Splitting floats as fp16_format.h describes. Four neighbouring lanes share a stretch, 16 values each.
#pragma once

#include <cuda_fp16.h>

#include "device/warp.h"
#include "gemm/epilogue/writer.h"
#include "gemm/split/fp16_format.h"
#include "ptx/swizzle.h"

constexpr int split_threads = 128;

// Rounds two floats to FP16, into one register; and back.
__device__ __forceinline__ uint32_t to_fp16(float first, float second) {
  const __half2 both = __floats2half2_rn(first, second);
  return reinterpret_cast<const uint32_t&>(both);
}
__device__ __forceinline__ float2 from_fp16(uint32_t both) {
  return __half22float2(reinterpret_cast<__half2&>(both));
}

__device__ __forceinline__ float least_of(Vec4 scales) {
  return fminf(fminf(scales[0], scales[1]), fminf(scales[2], scales[3]));
}

struct Form {
  float scale, weight;
};

// The form that `count` values from each of so many lanes can share, which may be `raw`. Zeros lose nothing
// and NaN stays NaN, so neither counts. Beyond the given powers, a sum times the scales could over- or
// underflow.
template <int lanes, int count, class Value>
__device__ __forceinline__ Form form_of(Value value, float least_power, float most_power) {
  // Keys are in the order of magnitudes: doubling drops the sign, and taking 1 away wraps zero to the top.
  const auto key = [](float x) { return 2 * __float_as_uint(x) - 1; };
  float largest = 0;
  unsigned least_key = ~0U;
#pragma unroll
  for (int v = 0; v < count; ++v) {
    largest = fmaxf(largest, fabsf(value(v)));
    least_key = min(least_key, key(value(v)));
  }
  largest = warp_reduce<lanes>(largest, [](float x, float y) { return fmaxf(x, y); });
  least_key = warp_reduce<lanes>(least_key, [](unsigned x, unsigned y) { return min(x, y); });

  // The leading bit of the largest, once it is rounded to FP16's 11 bits.
  const float power = largest == 0 ? 1 : __uint_as_float((__float_as_uint(largest) + 0x1000) & 0x7f800000);
  if (power < least_power || power > most_power || least_key < key(power * 0x1p-29F))
    return {raw, low_weight};
  return {power * 0x1p-15F, least_key < key(power * 0x1p-17F) ? low_weight : 1};
}

template <class Value>
__device__ __forceinline__ float scale_of_stretch(Value value) {
  return form_of<4, 16>(value, 0x1p-70F, 0x1p90F).scale;
}

// The high parts of x and y, and their low parts.
__device__ __forceinline__ uint2 split_two(float x, float y, float scale, float weight = low_weight) {
  const auto inverse = [](float power) { return __uint_as_float(0x7f000000 - __float_as_uint(power)); };
  const float first = x * inverse(scale), second = y * inverse(scale), gain = inverse(weight);
  const uint32_t high = to_fp16(first, second);
  return {high, to_fp16((first - from_fp16(high).x) * gain, (second - from_fp16(high).y) * gain)};
}

// Makes a SplitTile, with 128 threads of four lines each. So a warp has a band.
//
// The order of k within a tile is free if both operands share it. Here each lane has four groups of four k,
// and the next lane's start `lane_jump` later: 4 has a warp read whole sectors of rows.
template <int lane_jump = 4>
class Splitter {
 public:
  // Starts the loads. Whatever lies past the operand's `lines` or `length` counts as zero.
  __device__ __forceinline__ Splitter(const Operand& operand, int lines, int length, int first_line,
                                      int first_k) {
    const int line = first_line + my_line(), k = first_k + lane_jump * quarter();
    if (operand.lines_are_rows) {
      load<true>(operand.data + ptrdiff_t{line} * operand.stride + k, operand.stride, lines - line,
                 length - k);
      return;
    }
    load<false>(operand.data + ptrdiff_t{k} * operand.stride + line, operand.stride, length - k,
                lines - line);
    if (operand.adjustments == nullptr || line >= lines) return;
#pragma unroll
    for (int l = 0; l < 4; ++l) {
      const Adjustment adjust = operand.adjustments[min(line + l, lines - 1)];
#pragma unroll
      for (int v = 0; v < 16; ++v)
        values_[l][v] = v / 4 * group_jump + v % 4 < length - k ? adjust(values_[l][v]) : 0;
    }
  }

  __device__ __forceinline__ void write(SplitTile& tile, bool always_weighted = true) const {
    // Two bands' scales are multiplied with each other, so their powers are narrower.
    const Form band =
        form_of<warp_size, 64>([&](int v) { return values_[v / 16][v % 16]; }, 0x1p-45F, 0x1p70F);
    const float weight = always_weighted ? low_weight : band.weight;
    Vec4 scales{band.scale, band.scale, band.scale, band.scale};
    if (band.scale == raw) {
#pragma unroll
      for (int l = 0; l < 4; ++l) scales[l] = scale_of_stretch([&](int v) { return values_[l][v]; });
    }
    const int warp = my_line() / band_lines;
    if (threadIdx.x % warp_size == 0) tile.band_scale[warp] = band.scale, tile.weight[warp] = weight;
    if (quarter() == 0) store_vec(&tile.scale[my_line()], scales);

    // A piece takes two of the lane's groups, and each of its words has a value from either.
    const auto for_each_piece = [&](auto visit) {
#pragma unroll
      for (int piece = 0; piece < 8; ++piece) {
        const int l = piece / 2, half = piece % 2, index = swizzled(my_line() + l, quarter() + 4 * half);
        visit([&](int v) { return values_[l][8 * half + v % 2 * 4 + v / 2]; }, scales[l], tile.high[index],
              tile.low[index]);
      }
    };
    for_each_piece([weight](auto value, float scale, uint4& high, uint4& low) {
      const auto word = [&](int w) { return split_two(value(2 * w), value(2 * w + 1), scale, weight); };
      const uint2 parts[4] = {word(0), word(1), word(2), word(3)};
      high = {parts[0].x, parts[1].x, parts[2].x, parts[3].x};
      low = {parts[0].y, parts[1].y, parts[2].y, parts[3].y};
    });
    if (least_of(scales) != raw) return;
    for_each_piece([](auto value, float scale, uint4& high, uint4& low) {
      if (scale != raw) return;
      const auto bits = [&](int v) { return __float_as_uint(value(v)); };
      high = {bits(0), bits(1), bits(2), bits(3)};
      low = {bits(4), bits(5), bits(6), bits(7)};
    });
  }

 private:
  static constexpr int group_jump = split_depth / lane_jump;

  __device__ static int my_line() { return static_cast<int>(threadIdx.x % split_threads / 4 * 4); }
  __device__ static int quarter() { return static_cast<int>(threadIdx.x % 4); }

  // Four lines by four k are a square in memory, whichever way the lines run.
  template <bool lines_are_rows>
  __device__ __forceinline__ void load(const float* from, int stride, int rows_left, int columns_left) {
    constexpr int down = lines_are_rows ? 0 : group_jump, across = group_jump - down;  // between squares
    const auto load_all = [&](auto load_four) {
#pragma unroll
      for (int q = 0; q < 16; ++q) {
        const int square = q % 4, side = q / 4, row = square * down + side, column = square * across;
        const Vec4 four =
            load_four(from + ptrdiff_t{row} * stride + column, row < rows_left ? columns_left - column : 0);
#pragma unroll
        for (int e = 0; e < 4; ++e)
          (lines_are_rows ? values_[side][4 * square + e] : values_[e][4 * square + side]) = four[e];
      }
    };
    // One test for all the loads, so that no branch comes between them.
    if (rows_are_aligned(from, stride) && rows_left >= 3 * down + 4 && columns_left >= 3 * across + 4) {
      load_all([](const float* first, int /*count*/) { return load_vec(first); });
    } else {
      load_all([](const float* first, int count) {
        Vec4 four = {};
#pragma unroll
        for (int e = 0; e < 4; ++e) load_if(e < count, four[e], first + e);
        return four;
      });
    }
  }

  float values_[4][16];  // [line][k]
};
