// The ways in which a step of split operands adds to a warp's sums. The FP16 kernels share this; they all
// give a tile to eight warps.
#pragma once

#include "gemm/epilogue/fragments.h"
#include "gemm/split/fp16_splitter.h"

constexpr int tile_warps = 8, tile_threads = tile_warps * warp_size;

// The least of this lane's share of a tile's scales.
__device__ __forceinline__ float least_scale(const float* scales) {
  return least_of(load_vec(&scales[threadIdx.x % warp_size * 4]));
}

// Whether either tile has a stretch that tensor cores cannot take. Every warp gets the same answer.
__device__ __forceinline__ bool has_raw(const float* a_scales, const float* b_scales) {
  return __any_sync(all_lanes, fminf(least_scale(a_scales), least_scale(b_scales)) == raw);
}

// Makes every stretch of a tile raw, in place. `whole` has its scales.
__device__ __forceinline__ void unsplit(SplitValues& tile, const SplitTile& whole) {
#pragma unroll 1
  for (int i = threadIdx.x % tile_threads; i < split_lines * SplitValues::pieces_a_line; i += tile_threads) {
    const int line = i / SplitValues::pieces_a_line;
    const float scale = whole.scale[line], weight = whole.weight[line / band_lines];
    if (scale == raw) continue;
    const auto join = [&](uint32_t high, uint32_t low) {
      const float2 h = from_fp16(high), l = from_fp16(low);
      return uint2{__float_as_uint(scale * (h.x + weight * l.x)),
                   __float_as_uint(scale * (h.y + weight * l.y))};
    };
    const uint4 high = tile.high[i], low = tile.low[i];
    const uint2 floats[4] = {join(high.x, low.x), join(high.y, low.y), join(high.z, low.z),
                             join(high.w, low.w)};
    tile.high[i] = {floats[0].x, floats[0].y, floats[1].x, floats[1].y};
    tile.low[i] = {floats[2].x, floats[2].y, floats[3].x, floats[3].y};
  }
}

template <int down, int across>
struct SplitSums : FragmentSums<down, across> {
  struct Scales {
    float of_rows[2 * down];
    Vec2 of_columns[across];
  };

  __device__ __forceinline__ Scales load_scales(const float* a_scales, const float* b_scales) const {
    Scales scales;
#pragma unroll
    for (int i = 0; i < 2 * down; ++i) scales.of_rows[i] = a_scales[this->origin().row + 8 * i];
#pragma unroll
    for (int j = 0; j < across; ++j)
      scales.of_columns[j] = load_vec<2>(&b_scales[this->origin().column + 8 * j]);
    return scales;
  }

  // Adds a step's products for the i-th row of fragments, undoing the scales. Tensor cores round toward zero,
  // and over a long sum that error only grows; here, after each step, the ordinary cores round to nearest.
  __device__ __forceinline__ void add_scaled(int i, const float (&products)[across][4],
                                             const Scales& scales) {
#pragma unroll
    for (int j = 0; j < across; ++j) {
#pragma unroll
      for (int e = 0; e < 4; ++e)
        this->at(i, j, e) += products[j][e] * scales.of_rows[2 * i + e / 2] * scales.of_columns[j][e % 2];
    }
  }

  // A whole step on the ordinary cores, for tiles that has_raw. `barrier` joins the eight warps.
  template <class Barrier>
  __device__ __forceinline__ void add_exactly(SplitValues& a, const SplitTile& whole_a, SplitValues& b,
                                              const SplitTile& whole_b, Barrier barrier) {
    barrier();
    unsplit(a, whole_a);
    unsplit(b, whole_b);
    barrier();
#pragma unroll 1
    for (int k = 0; k < split_depth / 4; ++k) {
      // Four floats of the line that is so many `eights` on.
      const auto load = [&](const SplitValues& tile, int line, int eights) {
        const uint4* const piece = &(k % 2 == 0 ? tile.high : tile.low)[swizzled(line, k / 2)];
        return reinterpret_cast<const Vec4*>(piece)[eights * 8 * SplitValues::pieces_a_line];
      };
      Vec4 of_a[2 * down];
#pragma unroll
      for (int i = 0; i < 2 * down; ++i) of_a[i] = load(a, this->origin().row, i);
#pragma unroll
      for (int j = 0; j < 2 * across; ++j) {
        const Vec4 of_b = load(b, this->origin().column + j % 2, j / 2);
#pragma unroll
        for (int i = 0; i < 2 * down; ++i) {
#pragma unroll
          for (int e = 0; e < 4; ++e) this->sums[i * across + j / 2][j % 2] += of_a[i][e] * of_b[e];
        }
      }
    }
  }
};
