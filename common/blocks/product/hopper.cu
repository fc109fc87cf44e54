// The product on Hopper, from split operands (read mma.cu first).
//
// A block stays on its SM and takes task after task. Its warps have different jobs: a producer fills a ring
// of buffers, and two consumers of four warps each multiply 64x128 of the tile, straight from shared memory.
// Nobody waits for the whole block, so one consumer keeps the tensor cores busy while the other adds up or
// writes.
#include "blocks/early_launch.h"
#include "blocks/product/cluster_sum.h"
#include "blocks/product/hopper_step.h"

NEEDS(sm_90a, float);

namespace {

constexpr int threads = tile_threads + warpgroup_threads;

struct Ring {
  static constexpr int slots = 3;  // as many as fit

  SplitPair pairs[slots];
  PhaseBarrier full[slots], empty[slots], received;
  Trays trays;
};

// Each side's place in the ring.
struct Cursor {
  int slot = 0, lap = 0;

  __device__ void advance() {
    if (++slot < Ring::slots) return;
    slot = 0;
    lap ^= 1;
  }
};

// One warp is enough to keep the copies going.
__device__ __forceinline__ void produce(Ring& ring, const Product& p, const Schedule& schedule,
                                        const SplitOperands& split) {
  Cursor at;
#pragma unroll 1
  for (int index = blockIdx.x; index < schedule.tasks(); index += gridDim.x) {
    const Task task = schedule.task(index);
    wait_for_earlier_kernels();  // the consumers wait for these copies, and so for those kernels too
    let_next_kernel_start();
#pragma unroll 1
    for (int term = 0; term < p.terms(); ++term) {
#pragma unroll 1
      for (int step = task.first_step; step < task.end_step; ++step, at.advance()) {
        ring.empty[at.slot].wait(at.lap ^ 1);
        if (threadIdx.x == tile_threads) {
          ring.full[at.slot].arrive_and_expect(2 * SplitBlock::used_bytes);
          bulk_copy(&ring.pairs[at.slot].a, &split.left(task, term)[step], SplitBlock::used_bytes,
                    ring.full[at.slot]);
          bulk_copy(&ring.pairs[at.slot].b, &split.right(task, term)[step], SplitBlock::used_bytes,
                    ring.full[at.slot]);
        }
        __syncwarp();
      }
    }
    prefetch_tile<split_lines, split_lines, warp_size>(p, task);  // the consumers are a few steps behind
  }
}

__device__ __forceinline__ void consume(Ring& ring, const Product& p, const Schedule& schedule) {
  // The shuffle shows the compiler that all lanes agree.
  const int warp = __shfl_sync(all_lanes, threadIdx.x / warp_size, 0);
  const int consumer = warp / 4, a_start = consumer * 64 * SplitBlock::octets;
  if (consumer == 1) pass_turn(consumer);
  Cursor at;
#pragma unroll 1
  for (int index = blockIdx.x; index < schedule.tasks(); index += gridDim.x) {
    const Task task = schedule.task(index);
    const int rounds = (task.end_step - task.first_step) * p.terms();
    WarpgroupTile sums{{{16 * warp, 0}}};
    WarpgroupSums products = {};
#pragma unroll 1
    for (int round = rounds; round > 0; --round, at.advance()) {
      SplitPair& pair = ring.pairs[at.slot];
      uint64_t high[4], low[4];
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        high[k] = describe(&pair.a.high[a_start], k);
        low[k] = describe(&pair.a.low[a_start], k);
      }
      ring.full[at.slot].wait(at.lap);

      // Without turns, the consumers would fall into step and leave the tensor cores idle together.
      wait_for_turn(consumer);
      start_mixed_products(products, high, low, pair.b);
      // Shared memory answers slowly while the tensor cores read it, so ask early for the scales.
      const WarpgroupTile::Scales scales = sums.scales_of(pair);
      const bool exact = has_raw(pair);
      finish_products(products);
      pass_turn(consumer);
      add_high_products(products, high, pair.b);

      if (exact) {
        sums.add_exactly(pair, sync_some_warps<tile_threads>);
        publish_shared_writes();
      }
      ring.empty[at.slot].arrive();
      if (!exact) sums.add_scaled(0, products, scales);
    }
    if (schedule.in_clusters) {
      write_cluster_sum<split_lines>(p, task, schedule.parts, sums, ring.pairs, ring.received, ring.trays);
    } else {
      sums.write<split_lines>(p, task, ring.trays);
    }
  }
  if (consumer == 0) wait_for_turn(consumer);  // takes the turn that the other passed last
}

__global__ void __launch_bounds__(threads, 1)
    hopper_product(Product p, Schedule schedule, SplitOperands split) {
  extern __shared__ Ring rings[];
  Ring& ring = rings[0];
  if (threadIdx.x < Ring::slots) {
    ring.full[threadIdx.x].set_up(1);
    ring.empty[threadIdx.x].set_up(tile_threads);
    publish_shared_writes();
  }
  __syncthreads();

  // The consumers hold 128 sums and 34 scales a thread. The producer's warpgroup is there to spare them
  // registers.
  if (threadIdx.x < tile_threads) {
    raise_registers<232>();
    consume(ring, p, schedule);
  } else {
    lower_registers<40>();
    if (threadIdx.x < tile_threads + warp_size) produce(ring, p, schedule, split);
  }
}

void launch(const Product& p, const Schedule& schedule, const Resources& with) {
  const SplitOperands split = launch_split(p, with);
  launch_early_in_clusters(schedule.in_clusters ? schedule.parts : 1, hopper_product,
                           min(schedule.tasks(), with.sms), threads, sizeof(Ring), with.stream, p, schedule,
                           split);
}

void prepare() { Setup::allow_shared(hopper_product, sizeof(Ring)); }

}  // namespace

const ProductKernel hopper_large{
    {split_lines, split_lines, split_depth, 1, {5.9, 1.04, 3}, Cutting::in_clusters}, true, launch, prepare};
