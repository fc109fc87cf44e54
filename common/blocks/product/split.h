// Making a SplitBlock, by 128 threads. Four neighbouring lanes share four lines; each takes 16 values of
// each.
#pragma once

#include "blocks/product/magnitudes.h"
#include "blocks/product/run.h"
#include "blocks/product/split_format.h"
#include "blocks/warp.h"

constexpr int split_threads = 128;

// Rounds two floats to FP16, into one register.
__device__ __forceinline__ uint32_t to_fp16(float first, float second) {
  uint32_t both = 0;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(second), "f"(first));
  return both;
}

__device__ __forceinline__ float from_fp16(uint32_t both, int which) {
  float value = 0;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<uint16_t>(both >> (16 * which))));
  return value;
}

class Splitter {
 public:
  // Starts the loads. Whatever lies past the operand's `lines` or `length` counts as zero.
  __device__ __forceinline__ Splitter(const Operand& operand, int lines, int length, int first_line,
                                      int first_k)
      : line_(static_cast<int>(threadIdx.x) % split_threads / 4 * 4),
        quarter_(static_cast<int>(threadIdx.x) % 4) {
    // The order of k within a block is free if both operands share it. This one lets a lane load quads.
    const int lines_left = lines - first_line - line_, depth_left = length - first_k - 4 * quarter_;
    const auto k_of = [](int v) { return v / 4 * 16 + v % 4; };
    const ptrdiff_t line = first_line + line_, k = first_k + 4 * quarter_, stride = operand.stride;
    const real* const from = operand.data + (operand.lines_are_rows ? line * stride + k : k * stride + line);

    const auto load_all = [&](auto load_quad) {
      if (operand.lines_are_rows) {
#pragma unroll
        for (int q = 0; q < 16; ++q) {
          const int l = q / 4, v = q % 4 * 4;
          const Quad quad = load_quad(from + l * stride + k_of(v), l < lines_left ? depth_left - k_of(v) : 0);
#pragma unroll
          for (int e = 0; e < 4; ++e) values_[l][v + e] = quad.at[e];
        }
      } else {
#pragma unroll
        for (int v = 0; v < 16; ++v) {
          const Quad quad = load_quad(from + k_of(v) * stride, k_of(v) < depth_left ? lines_left : 0);
#pragma unroll
          for (int l = 0; l < 4; ++l) values_[l][v] = quad.at[l];
        }
      }
    };
    // One test for all 16 loads, so that no branch comes between them.
    if (Quad::fits(operand.data, operand.stride) && lines_left >= 4 && length - first_k >= split_depth) {
      load_all([](const real* quad, int) { return *reinterpret_cast<const Quad*>(quad); });
    } else {
      load_all([](const real* quad, int count) { return Quad::load(quad, count, false); });
    }

    if (operand.adjustments == nullptr) return;
#pragma unroll
    for (int l = 0; l < 4; ++l) {
      const Adjustment adjust = l < lines_left ? operand.adjustments[line + l] : Adjustment{};
#pragma unroll
      for (int v = 0; v < 16; ++v) values_[l][v] = k_of(v) < depth_left ? adjust(values_[l][v]) : 0;
    }
  }

  __device__ __forceinline__ void write(SplitBlock& block) const {
#pragma unroll
    for (int l = 0; l < 4; ++l) {
      const float scale = scale_of(values_[l]);
      if (quarter_ == 0) block.scale[line_ + l] = scale;
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const int index = SplitBlock::index(line_ + l, quarter_ + 4 * half);
        encode(&values_[l][8 * half], scale, block.high[index], block.low[index]);
      }
    }
  }

 private:
  __device__ __forceinline__ static float scale_of(const float (&values)[16]) {
    Magnitudes seen;
#pragma unroll
    for (const float x : values) seen.include(x);
    seen.largest = warp_reduce<4>(seen.largest, [](float x, float y) { return fmaxf(x, y); });
    seen.smallest = warp_reduce<4>(seen.smallest, [](unsigned x, unsigned y) { return min(x, y); });

    const float power = seen.largest == 0 ? 1 : __uint_as_float(__float_as_uint(seen.largest) & 0x7f800000);
    // Beyond these powers, a sum times a scale could leave a float's range although the result does not.
    const bool fits = power >= 0x1p-70F && power <= 0x1p90F && !seen.has_any_below(power * 0x1p-29F);
    return fits ? power * 0x1p-14F : raw;
  }

  __device__ __forceinline__ static void encode(const float* x, float scale, Octet& high, Octet& low) {
    const float inverse = __uint_as_float(0x7f000000 - __float_as_uint(scale));  // of a power of two
    uint32_t highs[4], lows[4];
#pragma unroll
    for (int e = 0; e < 4; ++e) {
      const float first = x[2 * e] * inverse, second = x[2 * e + 1] * inverse;
      highs[e] = to_fp16(first, second);
      lows[e] = to_fp16((first - from_fp16(highs[e], 0)) / low_weight,
                        (second - from_fp16(highs[e], 1)) / low_weight);
    }
    if (scale == raw) {
#pragma unroll
      for (int e = 0; e < 4; ++e) {
        highs[e] = __float_as_uint(x[e]);
        lows[e] = __float_as_uint(x[4 + e]);
      }
    }
    high = {highs[0], highs[1], highs[2], highs[3]};
    low = {lows[0], lows[1], lows[2], lows[3]};
  }

  int line_, quarter_;
  float values_[4][16];
};
