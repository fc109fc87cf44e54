// Large products on Hopper, from split operands (read mma_f16.cu first).
//
// The kernel is persistent: a block stays on its SM and takes task after task. Its warps are specialized: a
// producer fills a ring of stages by TMA, and two consumer warpgroups each multiply 64 rows of the tile,
// straight from shared memory. Nobody waits for the whole block, so one consumer keeps the tensor cores busy
// while the other adds up or writes.
#include "device/grid_sync.h"
#include "gemm/epilogue/cluster_sum.h"
#include "gemm/kernels/kernel.h"
#include "gemm/split/fp16_sums.h"
#include "ptx/bar.h"
#include "ptx/fence.h"
#include "ptx/setmaxnreg.h"
#include "ptx/tma.h"
#include "ptx/wgmma.h"

NEEDS(sm_90a, float);

namespace {

constexpr int threads = tile_threads + warpgroup_threads;
constexpr int stages = 3;  // as many as fit

struct Shared {
  SplitTile a[stages], b[stages];
  Mbarrier full[stages], empty[stages], received;
  Staging staging[tile_warps];
};

// The consumers take turns. Each waits on a named barrier of its own, at which the other only arrives.
__device__ __forceinline__ void wait_for_turn(int consumer) { bar_sync<tile_threads>(2 + consumer); }
__device__ __forceinline__ void pass_turn(int consumer) { bar_arrive<tile_threads>(3 - consumer); }

// One warp is enough to keep the copies going. Each lane looks after one of the next 32 rounds, so that one
// trip to memory tells how many of them the split has finished.
__device__ __forceinline__ void produce(Shared& shared, const Product& p, const Schedule& schedule) {
  const SplitOperands split(p, schedule.split);
  const int lane = threadIdx.x % warp_size, shift = p.terms() - 1;  // a pair's terms take turns
  unsigned filled = 0;
#pragma unroll 1
  for (int index = blockIdx.x; index < schedule.tasks(); index += gridDim.x) {
    const Task task = schedule.task(index);
#pragma unroll 1
    for (int round = task.first_step << shift, end = task.end_step << shift; round < end;) {
      const int mine = min(round + lane, end - 1), term = mine & shift, step = mine >> shift;
      const SplitTile *const a = split.left(task, term) + step, *const b = split.right(task, term) + step;
      int count = min(end - round, warp_size);
      if (schedule.beside_split) {
        const volatile unsigned &of_a = a->bands_done, &of_b = b->bands_done;
        unsigned ready = 0;  // a bit for each lane
        poll_until([&] { return ready & 1; },
                   [&] { ready = __ballot_sync(all_lanes, of_a + of_b == 2 * tile_bands); });
        count = min(count, __clz(__brev(~ready)));
        __threadfence();
        fence_proxy_async_global();
      } else {
        wait_for_earlier_kernels();  // the consumers wait for these copies, and so for those kernels too
      }
#pragma unroll 1
      for (int turn = 0; turn < count; ++turn, ++round, ++filled) {
        const int stage = filled % stages;
        mbarrier_wait_parity(shared.empty[stage], (filled / stages + 1) % 2);
        if (lane == turn) {
          mbarrier_arrive_expect_tx(shared.full[stage], 2 * SplitTile::used_bytes);
          cp_async_bulk(&shared.a[stage], a, SplitTile::used_bytes, shared.full[stage]);
          cp_async_bulk(&shared.b[stage], b, SplitTile::used_bytes, shared.full[stage]);
        }
        __syncwarp();
      }
    }
    prefetch_result<split_lines, split_lines, warp_size>(p, task);  // the consumers are a few steps behind
  }
}

// A step's three products, for a warp's 16 rows. Tensor cores round toward zero, so the small ones go first.
// Where two differ in weight, the sum so far must be waited for and brought to the next one's.
__device__ __forceinline__ void multiply(float (&products)[16][4], const SplitTile& a, const SplitTile& b,
                                         int warp) {
  const int consumer = warp / 4, rows = consumer * 64 * SplitValues::pieces_a_line;
  const auto start = [&](const uint4* of_a, const uint4* of_b, bool add) {
    wgmma_fence(products);
#pragma unroll
    for (int k = 0; k < 4; ++k)
      wgmma_f16(products, wgmma_descriptor(of_a + rows, k), wgmma_descriptor(of_b, k), add || k > 0);
    wgmma_commit_group();
  };
  const auto reweigh = [&](auto factor_of_band) {
    wgmma_wait_group(products);
#pragma unroll
    for (int e = 0; e < 64; ++e) products[e / 4][e % 4] *= factor_of_band(e / 16);
  };
  // Between them, the lanes have every pair of one of this consumer's two bands and one of b's.
  const float of_a = a.weight[2 * consumer + threadIdx.x % 2], of_b = b.weight[threadIdx.x / 2 % tile_bands];
  const bool a_weighted = __any_sync(all_lanes, of_a != 1), b_weighted = __any_sync(all_lanes, of_b != 1);
  const float of_rows = a.weight[warp / 2];
  const Vec4 of_columns = load_vec(b.weight);

  // Without turns, the consumers would fall into step and leave the tensor cores idle together.
  wait_for_turn(consumer);
  if (a_weighted) {
    start(a.low, b.high, false);
    if (__any_sync(all_lanes, of_a != of_b))
      reweigh([&](int band) { return of_columns[band] == 1 ? of_rows : of_rows / low_weight; });
  }
  start(a.high, b.low, a_weighted);
  if (b_weighted) reweigh([&](int band) { return of_columns[band]; });
  if (!a_weighted) start(a.low, b.high, true);
  start(a.high, b.high, true);
  pass_turn(consumer);
  wgmma_wait_group(products);
}

__device__ __forceinline__ void consume(Shared& shared, const Product& p, const Schedule& schedule) {
  // The shuffle shows the compiler that all lanes agree.
  const int warp = __shfl_sync(all_lanes, threadIdx.x / warp_size, 0), consumer = warp / 4;
  if (consumer == 1) pass_turn(consumer);
  unsigned emptied = 0;
#pragma unroll 1
  for (int index = blockIdx.x; index < schedule.tasks(); index += gridDim.x) {
    const Task task = schedule.task(index);
    SplitSums<1, 16> sums{{{16 * warp, 0}}};
    float products[16][4] = {};
#pragma unroll 1
    for (int round = (task.end_step - task.first_step) * p.terms(); round > 0; --round, ++emptied) {
      const int stage = emptied % stages;
      SplitTile &a = shared.a[stage], &b = shared.b[stage];
      mbarrier_wait_parity(shared.full[stage], emptied / stages % 2);
      // The vote takes in all these scales, so their loads have ended before the stage is given back.
      Vec4 scales = {};
      scales.add_scaled(a.band_scale[warp / 2], load_vec(b.band_scale));
      const bool by_bands =
          __all_sync(all_lanes, fminf(least_of(scales), a.band_scale[threadIdx.x % tile_bands]) != 0);
      multiply(products, a, b, warp);
      if (!by_bands) {
        if (has_raw(a.scale, b.scale)) {
          sums.add_exactly(a, a, b, b, [] { bar_sync<tile_threads>(1); });
        } else {
          sums.add_scaled(0, products, sums.load_scales(a.scale, b.scale));
        }
        fence_proxy_async();
      }
      mbarrier_arrive(shared.empty[stage]);
      if (!by_bands) continue;
#pragma unroll
      for (int e = 0; e < 64; ++e) sums.at(0, e / 4, e % 4) += products[e / 4][e % 4] * scales[e / 16];
    }
    if (schedule.in_clusters) {
      write_cluster_sum<split_lines>(p, task, schedule.fine.parts, sums, &shared, shared.received,
                                     shared.staging[warp]);
      break;  // such a block has one task
    }
    sums.write<split_lines>(p, task, shared.staging[warp]);
  }
  if (consumer == 0) wait_for_turn(consumer);  // takes the turn that the other passed last
}

// The bound leaves registers for a block of the split, on the same SM.
__global__ void __launch_bounds__(threads + split_threads, 1)
    wgmma_f16_product(Product p, Schedule schedule) {
  extern __shared__ Shared memory[];
  Shared& shared = memory[0];
  if (threadIdx.x < stages) {
    mbarrier_init(shared.full[threadIdx.x], 1);
    mbarrier_init(shared.empty[threadIdx.x], tile_threads);
    fence_proxy_async();
  }
  __syncthreads();

  // The consumers hold 128 sums a thread. The producer's warpgroup is there to spare them registers.
  if (threadIdx.x < tile_threads) {
    setmaxnreg_inc<176>();
    consume(shared, p, schedule);
  } else {
    setmaxnreg_dec<32>();
    if (threadIdx.x < tile_threads + warp_size) produce(shared, p, schedule);
  }
}

ProductKernel describe() {
  const std::array any_layout{wgmma_f16_product, wgmma_f16_product, wgmma_f16_product};
  ProductKernel kernel{"gemm.wgmma_large", on_hopper,
                       split_lines,        split_lines,
                       split_depth,        threads,
                       sizeof(Shared),     1,
                       any_layout,         Method::split_beforehand};
  kernel.adds_in_clusters = kernel.follows_split = true;
  kernel.resize = [](const Schedule&, int sms, int& blocks, int&) { blocks = min(blocks, sms); };
  return kernel;
}

const KernelEntry entry(describe());

}  // namespace
