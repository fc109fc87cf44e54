// Small products on tensor cores, in one launch.
//
// A float is split, in registers, into two TF32 values of 11 bits each, and three products of those stand in
// for one. TF32 has half the speed of FP16 but a float's range, so it needs no scaling and no launch to find
// the scales.
//
// As in the FMA engine's small kernel, a block's warps share out the depth of a 64x32 tile. No two of them
// need the same value, so they load straight from global memory and never wait for each other until the end.
#include "blocks/early_launch.h"
#include "blocks/product/ampere_ptx.h"
#include "blocks/product/kernels.h"
#include "blocks/product/magnitudes.h"
#include "blocks/product/plain_sums.h"
#include "blocks/product/square.h"
#include "blocks/product/warp_tile.h"

NEEDS(sm_80, float);

namespace {

constexpr int warp_depth = 16, step_depth = block_warps * warp_depth;

// What a lane loads for one step. Which lines and which k it takes is free, as long as a and b agree on k.
// This choice makes every load a quad, and leaves the sums just where a WarpTile keeps them.
struct Values {
  Square a[2][1], b[1][1];
};

struct Halves {
  uint32_t high, low;
};

// Veltkamp's split: rounding x * (2^13 + 1) drops x's last 13 bits. Beyond 2^114 it gives NaN.
__device__ __forceinline__ Halves halves(float x, Magnitudes& seen) {
  seen.include_smallest(x);
  const float high = fmaf(x, -8192.0F, __fmul_rn(x, 8193.0F));
  return {__float_as_uint(high), __float_as_uint(x - high)};
}

__device__ __forceinline__ void multiply_step(WarpTile& tile, const Values& values, Magnitudes& seen) {
  Halves b[4][4];
#pragma unroll
  for (int e = 0; e < 16; ++e) b[e / 4][e % 4] = halves(values.b[0][0].at[e / 4][e % 4], seen);

#pragma unroll
  for (int i = 0; i < 8; i += 2) {
    uint32_t high[2][4], low[2][4];
#pragma unroll
    for (int e = 0; e < 8; ++e) {
      const Halves a = halves(values.a[i / 4][0].at[i % 4 + e % 2][e / 2], seen);
      high[e / 4][e % 4] = a.high;
      low[e / 4][e % 4] = a.low;
    }
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      // Tensor cores round toward zero. So the small products go first, and the long sum is kept outside
      // them.
      float sums[4] = {};
#pragma unroll
      for (int k = 0; k < 2; ++k) {
        mma_tf32(sums, low[k], b[j][2 * k].high, b[j][2 * k + 1].high);
        mma_tf32(sums, high[k], b[j][2 * k].low, b[j][2 * k + 1].low);
      }
#pragma unroll
      for (int k = 0; k < 2; ++k) mma_tf32(sums, high[k], b[j][2 * k].high, b[j][2 * k + 1].high);
#pragma unroll
      for (int e = 0; e < 4; ++e) tile.sums[2 * i + e].at[j] += sums[e];
    }
  }
}

template <bool a_rows, bool b_rows>
__global__ void __launch_bounds__(block_warps* warp_size) tf32_product(Product p, Schedule schedule) {
  __shared__ WarpSums all_sums;
  const int warp = threadIdx.x / warp_size, group = threadIdx.x % warp_size / 4;
  const int my_k = warp * warp_depth + threadIdx.x % 4 * 4;
  const Task task = schedule.task(blockIdx.x);
  wait_for_earlier_kernels();
  let_next_kernel_start();
  if (task.left >= p.n) return;  // the far side of a triangle's last square

  WarpTile tile;
  Magnitudes seen;
#pragma unroll 1
  for (int term = 0; term < (a_rows == b_rows ? p.terms() : 1); ++term) {
    const SquareLoader<a_rows> a(term == 0 ? Operand(p.a) : Operand(p.b), p.m, p.k, task.top + 4 * group,
                                 my_k);
    const SquareLoader<b_rows> b(term == 0 ? Operand(p.b) : Operand(p.a), p.n, p.k,
                                 task.left + group / 2 * 4 + group % 2 * 16, my_k);
    // One turn more than there are steps: the first only loads, and the last only multiplies. In so short a
    // kernel, fetching the instructions takes a good part of the time, so each piece of code stands once.
    Values next = {};
#pragma unroll 1
    for (int step = task.first_step; step <= task.end_step; ++step) {
      const Values now = next;
      if (step < task.end_step) {
        a.template load<32, 0>(next.a, step * step_depth);
        b.template load<32, 0>(next.b, step * step_depth);
      }
      if (step > task.first_step) {
        multiply_step(tile, now, seen);
      } else {
        prefetch_tile<WarpTile::rows, WarpTile::columns>(p, task);
      }
    }
  }

  // At the ends of a float's range the split fails: a low half underflows, or a high one is not finite.
  WarpTotals totals = add_warps(tile, all_sums);
  const bool underflow = __syncthreads_or(seen.has_any_below(0x1p-100F)) != 0;
  float all = 0;
#pragma unroll
  for (int v = 0; v < 8; ++v) all += totals.quads[v / 4].at[v % 4];
  if (underflow || !isfinite(all)) {
    totals = {};
    add_plain_sums<WarpTotals, step_depth>(p, task, totals.quads, WarpTotals::origin());
  }
  totals.write(p, task);
}

constexpr void (*kernels[2][2])(Product, Schedule) = {{tf32_product<false, false>, tf32_product<false, true>},
                                                      {tf32_product<true, false>, tf32_product<true, true>}};

void launch(const Product& p, const Schedule& schedule, const Resources& with) {
  launch_early(kernels[p.a.lines_are_rows][p.b.lines_are_rows], schedule.tasks(), block_warps * warp_size, 0,
               with.stream, p, schedule);
}

bool takes(const Product& p) { return p.a.adjustments == nullptr && p.b.adjustments == nullptr; }

}  // namespace

const ProductKernel tf32_small{
    {WarpTile::rows, WarpTile::columns, step_depth, 1, 1.2, 3}, false, launch, [] {}, takes};
