// Products of little depth on Hopper, in one launch (read wgmma_f16.cu first).
//
// These are bound by memory, so a trip of the split operands through scratch would cost more than the
// product. Here a block splits 128 columns of b once, and keeps them in shared memory. Its two warpgroups
// then work down the rows: each warp copies its own 16 rows of a and splits them in registers, which is where
// the tensor cores read it.
#include "gemm/kernels/kernel.h"
#include "gemm/loaders/async_loader.h"
#include "gemm/split/fp16_sums.h"
#include "gemm/split/plain_sums.h"
#include "ptx/fence.h"
#include "ptx/wgmma.h"

NEEDS(sm_90a, float);

namespace {

constexpr int most_steps = 5;  // tiles of b that fit in shared memory

using WarpSums = SplitSums<1, 16>;
template <int width>
using Loader = AsyncLoader<16, split_depth, true, warp_size, width>;

struct Shared {
  SharedTile<16, split_depth, true> a[tile_warps];
  Staging staging[tile_warps];
  SplitTile b[most_steps];
};

// The order of k matches that of b's tiles, made by a Splitter<16>.
__device__ __forceinline__ void split_rows(const Fragment<split_depth>& a, uint32_t (&high)[4][4],
                                           uint32_t (&low)[4][4], float (&scales)[2]) {
#pragma unroll
  for (int r = 0; r < 2; ++r) {
    scales[r] = scale_of_stretch([&](int v) { return a.at[r][v]; });
#pragma unroll
    for (int piece = 0; piece < 8; ++piece) {
      const int v = piece % 4 * 4 + piece / 4 * 2;
      const uint2 parts = split_two(a.at[r][v], a.at[r][v + 1], scales[r]);
      high[piece / 2][piece % 2 * 2 + r] = parts.x;
      low[piece / 2][piece % 2 * 2 + r] = parts.y;
    }
  }
}

__global__ void __launch_bounds__(tile_threads, 1) wgmma_shallow_product(Product p, Schedule schedule) {
  extern __shared__ Shared memory[];
  Shared& shared = memory[0];
  const int warp = threadIdx.x / warp_size, steps = schedule.steps;

  // Tiles are numbered down the columns, and each block takes an equal run of them.
  const int share = schedule.whole_tiles / gridDim.x, extra = schedule.whole_tiles % gridDim.x;
  const auto start_of = [&](unsigned block) {
    return static_cast<int>(block * share + block * extra / gridDim.x);
  };
  const int first = start_of(blockIdx.x), count = start_of(blockIdx.x + 1) - first;
  Task task{first % schedule.tiles_down * split_lines, first / schedule.tiles_down * split_lines};
  wait_for_earlier_kernels();

  const auto start_copies = [&](int top, int step) {
    if (rows_are_aligned(p.a.data, p.a.stride) && p.k % vec_size == 0) {
      Loader<vec_size>(p.a, top + 16 * warp, p.m, p.k).start(shared.a[warp], step * split_depth);
    } else {
      Loader<1>(p.a, top + 16 * warp, p.m, p.k).start(shared.a[warp], step * split_depth);
    }
    __pipeline_commit();
  };
  start_copies(task.top, 0);

#pragma unroll 1
  for (int tile = 0; tile < count; ++tile) {
    if (tile == 0 || task.top == 0) {
      __syncthreads();
#pragma unroll 1
      for (int step = warp / 4; step < steps; step += 2)
        Splitter<16>(p.b, p.n, p.k, task.left, step * split_depth).write(shared.b[step]);
      fence_proxy_async();
      __syncthreads();
    }
    prefetch_result<split_lines, split_lines, tile_threads>(p, task);
    const bool at_bottom = p.m - task.top <= split_lines;
    const Task following{at_bottom ? 0 : task.top + split_lines,
                         at_bottom ? task.left + split_lines : task.left};

    WarpSums sums{{{16 * warp, 0}}};
    float products[16][4] = {};
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      const SplitTile& b = shared.b[step];
      uint32_t high[4][4], low[4][4];
      float of_rows[2];
      __pipeline_wait_prior(0);
      __syncwarp();
      const auto a = shared.a[warp].fragment<split_depth>(0, 0);
      __syncwarp();
      const bool last = step + 1 == steps;
      if (!last || tile + 1 < count) start_copies(last ? following.top : task.top, last ? 0 : step + 1);
      split_rows(a, high, low, of_rows);

      // Registers are too few for two sets of sums, so the mixed products go first and are then weighted.
      wgmma_fence(products);
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        wgmma_f16(products, low[k], wgmma_descriptor(b.high, k), k > 0);
        wgmma_f16(products, high[k], wgmma_descriptor(b.low, k), true);
      }
      wgmma_commit_group();
      WarpSums::Scales scales = sums.load_scales(b.scale, b.scale);
      memcpy(scales.of_rows, of_rows, sizeof of_rows);  // a has no tile to load them from
      const bool exact =
          __any_sync(all_lanes, fminf(least_scale(b.scale), fminf(of_rows[0], of_rows[1])) == raw);
      wgmma_wait_group(products);
#pragma unroll
      for (int e = 0; e < 64; ++e) products[e / 4][e % 4] *= low_weight;
      wgmma_fence(products);
#pragma unroll
      for (int k = 0; k < 4; ++k) wgmma_f16(products, high[k], wgmma_descriptor(b.high, k), true);
      wgmma_commit_group();
      wgmma_wait_group(products);
      if (exact) {
        add_plain_sums<InPairs<16>, split_depth>(p, {task.top, task.left, step, step + 1}, sums.sums,
                                                 sums.origin());
      } else {
        sums.add_scaled(0, products, scales);
      }
    }
    // Where four lanes' pairs fill a sector and nothing is loaded, regrouping them only takes time.
    if (p.beta == 0 && p.c_stride % 8 == 0) {
#pragma unroll
      for (int band = 0; band < 2; ++band)
        Writer<InPairs<16>, 16, 2>(p, Place{task.top + 8 * band, task.left} + sums.origin(), false)
            .store(p, &sums.sums[16 * band]);
    } else {
      sums.write<split_lines>(p, task, shared.staging[warp]);
    }
    task = following;
  }
}

ProductKernel describe() {
  const std::array<ProductKernel::Function, 3> rows_of_a{nullptr, wgmma_shallow_product,
                                                         wgmma_shallow_product};
  ProductKernel kernel{
      "gemm.wgmma_shallow", on_hopper,      split_lines, split_lines, split_depth,
      tile_threads,         sizeof(Shared), 1,           rows_of_a,   Method::split_b_at_start};
  kernel.takes = [](const Product& p) { return p.k <= most_steps * split_depth && !p.is_symmetric(); };
  // With the same number of blocks in every column, neighbours read the same rows of a at the same time.
  kernel.resize = [](const Schedule& s, int sms, int& blocks, int&) {
    blocks = min(blocks, s.tiles_across <= sms / 8 ? sms - sms % s.tiles_across : sms);
  };
  return kernel;
}

const KernelEntry entry(describe());

}  // namespace
