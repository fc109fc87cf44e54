// A warp's FP32 sums in the tensor cores' layout (see ampere_ptx.h), and the two ways in which a step adds to
// them. The mma and Hopper kernels share this; both give a 128x128 tile to eight warps.
#pragma once

#include "blocks/product/ampere_ptx.h"
#include "blocks/product/epilogue.h"
#include "blocks/product/split.h"

constexpr int tile_threads = 8 * warp_size;

// Whether either block has a stretch that tensor cores cannot take. Every warp gets the same answer.
__device__ __forceinline__ bool has_raw(const SplitPair& pair) {
  const int lane = threadIdx.x % warp_size;
  const Quad a = reinterpret_cast<const Quad*>(pair.a.scale)[lane],
             b = reinterpret_cast<const Quad*>(pair.b.scale)[lane];
  float least = INFINITY;
#pragma unroll
  for (int e = 0; e < 4; ++e) least = fminf(least, fminf(a.at[e], b.at[e]));
  return __any_sync(all_lanes, least == raw);
}

// Makes every stretch of a block raw, in place.
__device__ __forceinline__ void unsplit(SplitBlock& block) {
#pragma unroll 1
  for (int i = threadIdx.x % tile_threads; i < split_lines * SplitBlock::octets; i += tile_threads) {
    const float scale = block.scale[i / SplitBlock::octets];
    if (scale == raw) continue;
    const Octet high = block.high[i], low = block.low[i];
    const auto value = [&](uint32_t h, uint32_t l, int which) {
      return __float_as_uint(scale * (from_fp16(h, which) + low_weight * from_fp16(l, which)));
    };
    block.high[i] = {value(high.x, low.x, 0), value(high.x, low.x, 1), value(high.y, low.y, 0),
                     value(high.y, low.y, 1)};
    block.low[i] = {value(high.z, low.z, 0), value(high.z, low.z, 1), value(high.w, low.w, 0),
                    value(high.w, low.w, 1)};
  }
}

// The tile's old values will be needed at the end; have them waiting in the L2 cache.
__device__ __forceinline__ void prefetch_tile(const Product& p, const Task& task) {
  if (p.beta == 0 || task.partial_sums != nullptr) return;
  for (int i = threadIdx.x % tile_threads; i < 4 * split_lines; i += tile_threads) {
    const int row = i / 4, column = i % 4 * 32;
    if (row < p.m - task.top && column < p.n - task.left)
      prefetch(&p.c[(task.top + row) * p.c_stride + task.left + column]);
    if (p.is_symmetric() && row < p.n - task.left && column < p.m - task.top) {
      prefetch(&p.c[(task.left + row) * p.c_stride + task.top + column]);
    }
  }
}

// `down` by `across` fragments of 16x8.
template <int down, int across>
class Fragments {
 public:
  __device__ explicit Fragments(Place corner)
      : row_(corner.row + static_cast<int>(threadIdx.x) % warp_size / 4),
        column_(corner.column + static_cast<int>(threadIdx.x) % 4 * 2) {}

  // Adds a step's products for the i-th row of fragments, undoing the scales. Tensor cores round toward zero,
  // and over a long sum that error only grows; here, after each step, the ordinary cores round to nearest.
  __device__ __forceinline__ void add_scaled(int i, const float (&products)[across][4],
                                             const SplitPair& pair) {
    const float row_scales[2] = {pair.a.scale[row_ + 16 * i], pair.a.scale[row_ + 16 * i + 8]};
#pragma unroll
    for (int j = 0; j < across; ++j) {
      const Pair column_scales = *reinterpret_cast<const Pair*>(&pair.b.scale[column_ + 8 * j]);
#pragma unroll
      for (int e = 0; e < 4; ++e) {
        sums_[(2 * i + e / 2) * across + j].at[e % 2] +=
            products[j][e] * row_scales[e / 2] * column_scales.at[e % 2];
      }
    }
  }

  // A whole step on the ordinary cores, for a pair that has_raw. `barrier` joins the tile's eight warps.
  template <class Barrier>
  __device__ __forceinline__ void add_exactly(SplitPair& pair, Barrier barrier) {
    barrier();
    unsplit(pair.a);
    unsplit(pair.b);
    barrier();
#pragma unroll 1
    for (int quad = 0; quad < split_depth / 4; ++quad) {
      const auto load = [&](const SplitBlock& block, int line, int eights) {
        const Octet* const octet =
            &(quad % 2 == 0 ? block.high : block.low)[SplitBlock::index(line, quad / 2)];
        return reinterpret_cast<const Quad*>(octet)[eights * 8 * SplitBlock::octets];
      };
      Quad a[2 * down];
#pragma unroll
      for (int i = 0; i < 2 * down; ++i) a[i] = load(pair.a, row_, i);
#pragma unroll
      for (int j = 0; j < 2 * across; ++j) {
        const Quad b = load(pair.b, column_ + j % 2, j / 2);
#pragma unroll
        for (int i = 0; i < 2 * down; ++i) {
#pragma unroll
          for (int e = 0; e < 4; ++e) sums_[i * across + j / 2].at[j % 2] += a[i].at[e] * b.at[e];
        }
      }
    }
  }

  __device__ __forceinline__ void write(const Product& p, const Schedule& schedule, const Task& task) const {
    write_sums(p, schedule, task, sums_,
               [&](int r) { return Place{row_ + r / across * 8, column_ + r % across * 8}; });
  }

 private:
  int row_, column_;  // of this lane's first sum
  Pair sums_[2 * down * across] = {};
};
