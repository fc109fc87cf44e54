// Small products on tensor cores, in one launch: the FMA engine's small kernel with other arithmetic.
//
// A float is split, in registers, into two TF32 values of 11 bits each, and three products of those stand in
// for one. TF32 has half the speed of FP16 but a float's range, so it needs no scaling and no launch to find
// the scales.
#include "blocks/product/ampere_ptx.h"
#include "blocks/product/magnitudes.h"
#include "blocks/product/slab_kernel.h"

NEEDS(sm_80, float);

#ifndef TF32_DEPTH
#define TF32_DEPTH 64
#endif

namespace {

struct Halves {
  uint32_t high, low;
};

__device__ __forceinline__ Halves halves(float x) {
  const uint32_t high = (__float_as_uint(x) + 0x1000) & ~0x1fffU;  // rounded to nearest
  return {high, __float_as_uint(x - __uint_as_float(high))};
}

struct Small {
  static constexpr int warps_down = 1, warps_across = 1, depth = TF32_DEPTH, blocks_per_sm = 1;

  template <int warp_depth, int a_stride, int b_stride>
  __device__ __forceinline__ static void multiply(WarpTile& tile, const float* a, const float* b) {
#pragma unroll
    for (int k = 0; k < warp_depth; k += 8)
      multiply_eight<a_stride, b_stride>(tile, a + k * a_stride, b + k * b_stride);
  }

  template <int a_stride, int b_stride>
  __device__ __forceinline__ static void multiply_eight(WarpTile& tile, const float* a, const float* b) {
    // Which lines and which k a lane takes is free, as long as a and b agree on k. This choice makes every
    // load a quad, and leaves the sums just where a WarpTile keeps them.
    const int group = threadIdx.x % warp_size / 4, k = threadIdx.x % 4 * 2;
    Quad from_a[2][2], from_b[2];
    Magnitudes seen;
#pragma unroll
    for (int next = 0; next < 2; ++next) {
      from_a[0][next] = *reinterpret_cast<const Quad*>(&a[(k + next) * a_stride + 4 * group]);
      from_a[1][next] = *reinterpret_cast<const Quad*>(&a[(k + next) * a_stride + 4 * group + 32]);
      from_b[next] =
          *reinterpret_cast<const Quad*>(&b[(k + next) * b_stride + group / 2 * 4 + group % 2 * 16]);
#pragma unroll
      for (int e = 0; e < 4; ++e) {
        seen.include(from_a[0][next].at[e]);
        seen.include(from_a[1][next].at[e]);
        seen.include(from_b[next].at[e]);
      }
    }
    // At the ends of the range the high half could round up to infinity, or the low half underflow.
    if (__any_sync(all_lanes, seen.largest >= 0x1p127F || seen.has_any_below(0x1p-100F))) {
      return multiply_add<8, a_stride, b_stride>(tile, a, b);
    }

#pragma unroll
    for (int i = 0; i < 8; i += 2) {
      const Quad(&rows)[2] = from_a[i / 4];
      const Halves x[4] = {halves(rows[0].at[i % 4]), halves(rows[0].at[i % 4 + 1]),
                           halves(rows[1].at[i % 4]), halves(rows[1].at[i % 4 + 1])};
      const uint32_t high[4] = {x[0].high, x[1].high, x[2].high, x[3].high};
      const uint32_t low[4] = {x[0].low, x[1].low, x[2].low, x[3].low};
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        const Halves y0 = halves(from_b[0].at[j]), y1 = halves(from_b[1].at[j]);
        // Tensor cores round toward zero. So the small products go first, and the long sum is kept outside
        // them.
        float sums[4] = {};
        mma_tf32(sums, low, y0.high, y1.high);
        mma_tf32(sums, high, y0.low, y1.low);
        mma_tf32(sums, high, y0.high, y1.high);
#pragma unroll
        for (int e = 0; e < 4; ++e) tile.sums[2 * i + e].at[j] += sums[e];
      }
    }
  }
};

}  // namespace

const ProductKernel tf32_small{
    SlabTile<Small>::costs(0.5 * Small::depth / 64, 1.2), Presplit::none, launch_slab_product<Small>,
    [] { Setup::allow_shared(slab_product<Small>, sizeof(SlabTile<Small>::Shared)); }};
