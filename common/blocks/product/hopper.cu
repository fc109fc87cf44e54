// The product on Hopper, from split operands (read mma.cu first).
//
// A block stays on its SM and takes task after task. Its warps have different jobs: a producer fills a ring
// of buffers, and two consumers of four warps each multiply 64x128 of the tile, straight from shared memory.
// Nobody waits for the whole block, so one consumer keeps the tensor cores busy while the other adds up or
// writes.
#include "blocks/early_launch.h"
#include "blocks/product/fragments.h"
#include "blocks/product/hopper_ptx.h"

NEEDS(sm_90a, float);

namespace {

constexpr int threads = tile_threads + split_threads;

struct Ring {
  static constexpr int slots = 3;  // as many as fit

  SplitPair pairs[slots];
  PhaseBarrier full[slots], empty[slots];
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

// One thread is enough to keep the copies going.
__device__ __forceinline__ void copy_operands(Ring& ring, const Product& p, const Schedule& schedule,
                                              const SplitOperands& split) {
  if (threadIdx.x != tile_threads) return;
  wait_for_earlier_kernels();
  let_next_kernel_start();
  Cursor at;
  for (int index = blockIdx.x; index < schedule.tasks(); index += gridDim.x) {
    const Task task = schedule.task(index);
    for (int term = 0; term < p.terms(); ++term) {
      for (int step = task.first_step; step < task.end_step; ++step, at.advance()) {
        ring.empty[at.slot].wait(at.lap ^ 1);
        ring.full[at.slot].arrive_and_expect(2 * SplitBlock::used_bytes);
        bulk_copy(&ring.pairs[at.slot].a, &split.left(task, term)[step], SplitBlock::used_bytes,
                  ring.full[at.slot]);
        bulk_copy(&ring.pairs[at.slot].b, &split.right(task, term)[step], SplitBlock::used_bytes,
                  ring.full[at.slot]);
      }
    }
  }
}

// When the result is only a few tiles wide, a's trip through scratch memory would take longer than the
// product. Four warps then split it on its way in. They need not wait for the kernel before, which only
// splits b.
__device__ __forceinline__ void split_a_copy_b(Ring& ring, const Product& p, const Schedule& schedule,
                                               const SplitOperands& split) {
  Cursor at;
  for (int index = blockIdx.x; index < schedule.tasks(); index += gridDim.x) {
    const Task task = schedule.task(index);
    for (int step = task.first_step; step < task.end_step; ++step, at.advance()) {
      const Splitter a(p.a, p.m, p.k, task.top, step * split_depth);
#ifndef NO_PREFETCH
      {
        const bool last = step + 1 == task.end_step;
        const Task next =
            last && index + gridDim.x < schedule.tasks() ? schedule.task(index + gridDim.x) : task;
        const int line = next.top + threadIdx.x % split_threads,
                  k = (last ? next.first_step : step + 1) * split_depth;
        if (p.a.lines_are_rows && line < p.m && k + 32 < p.k) {
          prefetch(&p.a.data[line * p.a.stride + k]);
          prefetch(&p.a.data[line * p.a.stride + k + 32]);
        }
      }
#endif
      ring.empty[at.slot].wait(at.lap ^ 1);
      const bool first = index == blockIdx.x && step == task.first_step;
      const auto copy_b = [&] {
        ring.full[at.slot].arrive_and_expect(SplitBlock::used_bytes);
        bulk_copy(&ring.pairs[at.slot].b, &split.right(task, 0)[step], SplitBlock::used_bytes,
                  ring.full[at.slot]);
      };
      if (!first && threadIdx.x == tile_threads) copy_b();
      a.write(ring.pairs[at.slot].a);
      publish_shared_writes();
      ring.full[at.slot].arrive();
      if (first && threadIdx.x == tile_threads) {
        wait_for_earlier_kernels();
        let_next_kernel_start();
        copy_b();
      }
    }
  }
}

__device__ __forceinline__ void multiply(Ring& ring, const Product& p, const Schedule& schedule) {
  const int warp =
      __shfl_sync(all_lanes, threadIdx.x / warp_size, 0);  // shows the compiler that all lanes agree
  const int a_start = warp / 4 * 64 * SplitBlock::octets;
  Cursor at;
  for (int index = blockIdx.x; index < schedule.tasks(); index += gridDim.x) {
    const Task task = schedule.task(index);
    prefetch_tile(p, task);
    Fragments<1, 16> sums({16 * warp, 0});
    WarpgroupSums products = {};
#ifdef TWO_SUMS
    WarpgroupSums mixed = {};
#endif
    for (int round = (task.end_step - task.first_step) * p.terms(); round > 0; --round, at.advance()) {
      SplitPair& pair = ring.pairs[at.slot];
      const uint64_t a_high = describe(&pair.a.high[a_start]), a_low = describe(&pair.a.low[a_start]);
      const uint64_t b_high = describe(pair.b.high), b_low = describe(pair.b.low);
      ring.full[at.slot].wait(at.lap);

#ifdef TWO_SUMS
      begin_products(mixed);
      begin_products(products);
#pragma unroll
      for (int k = 0; k < SplitBlock::octets; k += 2) {
        start_product(mixed, a_low + k, b_high + k, k > 0);
        start_product(products, a_high + k, b_high + k, k > 0);
        start_product(mixed, a_high + k, b_low + k, true);
      }
      const bool exact = has_raw(pair);
      finish_products(mixed);
      finish_products(products);
      if (exact) {
        sums.add_exactly(pair, sync_some_warps<tile_threads>);
        publish_shared_writes();
      } else {
#pragma unroll
        for (int e = 0; e < 64; ++e) products[e / 4][e % 4] += low_weight * mixed[e / 4][e % 4];
        sums.add_scaled(0, products, pair);
      }
#else
      // The mixed products first: registers are too few to keep them apart from the high ones.
      begin_products(products);
#pragma unroll
      for (int k = 0; k < SplitBlock::octets; k += 2) {
        start_product(products, a_low + k, b_high + k, k > 0);
        start_product(products, a_high + k, b_low + k, true);
      }
      const bool exact = has_raw(pair);
      finish_products(products);

      if (exact) {
        sums.add_exactly(pair, sync_some_warps<tile_threads>);
        publish_shared_writes();
      } else {
#pragma unroll
        for (int e = 0; e < 64; ++e) products[e / 4][e % 4] *= low_weight;
        begin_products(products);
#pragma unroll
        for (int k = 0; k < SplitBlock::octets; k += 2) start_product(products, a_high + k, b_high + k, true);
        finish_products(products);
        sums.add_scaled(0, products, pair);
      }
#endif
      __syncwarp();
      if (threadIdx.x % warp_size == 0) ring.empty[at.slot].arrive();
    }
    sums.write(p, schedule, task);
  }
}

template <Presplit presplit>
__global__ void __launch_bounds__(threads, 1)
    hopper_product(Product p, Schedule schedule, SplitOperands split) {
  extern __shared__ Ring rings[];
  Ring& ring = rings[0];
  if (threadIdx.x < Ring::slots) {
    ring.full[threadIdx.x].set_up(presplit == Presplit::both ? 1 : 1 + split_threads);
    ring.empty[threadIdx.x].set_up(tile_threads / warp_size);
    publish_shared_writes();
  }
  __syncthreads();

  if (threadIdx.x < tile_threads) {
#ifdef TWO_SUMS
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
#endif
    multiply(ring, p, schedule);
  } else if constexpr (presplit == Presplit::both) {
#ifdef TWO_SUMS
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
#endif
    copy_operands(ring, p, schedule, split);
  } else {
#ifdef TWO_SUMS
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
#endif
    split_a_copy_b(ring, p, schedule, split);
  }
}

template <Presplit presplit>
constexpr ProductKernel hopper_kernel(double step_us) {
  return {{split_lines, split_lines, split_depth, 1, step_us, 2},
          presplit,
          [](const Product& p, const Schedule& schedule, const Resources& with) {
            const SplitOperands split = launch_split(p, presplit, with);
            launch_early(hopper_product<presplit>, min(schedule.tasks(), with.sms), threads, sizeof(Ring),
                         with.stream, p, schedule, split);
          },
          [] { Setup::allow_shared(hopper_product<presplit>, sizeof(Ring)); }};
}

}  // namespace

const ProductKernel hopper_large = hopper_kernel<Presplit::both>(1.05);
const ProductKernel hopper_narrow = hopper_kernel<Presplit::b>(1.4);
