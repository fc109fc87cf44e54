// Instructions that came with sm_90: barriers that count bytes, bulk copies, and warpgroup products.
#pragma once

#include "blocks/product/ampere_ptx.h"

// A barrier in shared memory, at which some threads arrive and others wait. A phase ends when the set number
// of arrivals and all the bytes that were announced are in.
class PhaseBarrier {
 public:
  __device__ void set_up(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals)
                 : "memory");
  }

  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }

  __device__ void arrive_and_expect(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
                 "r"(bytes)
                 : "memory");
  }

  // Phases are told apart only as even (0) and odd (1). At the start, an odd one counts as just ended.
  __device__ void wait(int parity) const {
    asm volatile(
        "{ .reg .pred ended;\n"
        "again: mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1;\n"
        "@!ended bra again; }" ::"r"(shared_address(this)),
        "r"(parity)
        : "memory");
  }

 private:
  uint64_t state_;
};

// One thread hands a whole copy to the Tensor Memory Accelerator (TMA), which reports its bytes to `done`.
__device__ __forceinline__ void bulk_copy(void* to, const void* from, int bytes, PhaseBarrier& done) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
          shared_address(to)),
      "l"(from), "r"(bytes), "r"(shared_address(&done))
      : "memory");
}

// The TMA and the tensor cores reach shared memory by a path of their own. This puts a thread's ordinary
// writes before whatever they do there next.
__device__ __forceinline__ void publish_shared_writes() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// A __syncthreads() for some of a block's warps.
template <int threads>
__device__ __forceinline__ void sync_some_warps() {
  asm volatile("bar.sync 1, %0;" ::"n"(threads) : "memory");
}

// Tells a warpgroup product where an operand is: lines of 128 bytes with SplitBlock's swizzle, in groups of
// eight that are 1024 bytes apart. Addresses count in 16 bytes, so adding 2 moves on by 16 of the depth.
__device__ __forceinline__ uint64_t describe(const void* first_line) {
  constexpr uint64_t swizzle_128 = 1ULL << 62, group_distance = 64ULL << 32, unused_distance = 1 << 16;
  return swizzle_128 | group_distance | unused_distance | (shared_address(first_line) >> 4 & 0x3fff);
}

// The sums of four warps' product of 64x128. A warp has 16 of its rows, as 16 fragments.
using WarpgroupSums = float[16][4];

#define FRAGMENT(j) "+f"(sums[j][0]), "+f"(sums[j][1]), "+f"(sums[j][2]), "+f"(sums[j][3])
#define FRAGMENTS(j) FRAGMENT(j), FRAGMENT((j) + 1), FRAGMENT((j) + 2), FRAGMENT((j) + 3)
#define ALL_FRAGMENTS FRAGMENTS(0), FRAGMENTS(4), FRAGMENTS(8), FRAGMENTS(12)

// Products run in the background, between these two calls. Naming the sums keeps the compiler's own use of
// them outside.
__device__ __forceinline__ void begin_products(WarpgroupSums& sums) {
  asm volatile("wgmma.fence.sync.aligned;" : ALL_FRAGMENTS::"memory");
}

__device__ __forceinline__ void finish_products(WarpgroupSums& sums) {
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" : ALL_FRAGMENTS::"memory");
}

// Starts sums = a[64][16] b[128][16]', plus the old sums if `keep`, with both FP16 operands in shared memory.
__device__ __forceinline__ void start_product(WarpgroupSums& sums, uint64_t a, uint64_t b, bool keep) {
  asm volatile(
      "{ .reg .pred keep; setp.ne.b32 keep, %66, 0;\n"
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
      " %0,  %1,  %2,  %3,  %4,  %5,  %6,  %7,  %8,  %9, %10, %11, %12, %13, %14, %15,"
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31,"
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47,"
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
      "}, %64, %65, keep, 1, 1, 0, 0; }"
      : ALL_FRAGMENTS
      : "l"(a), "l"(b), "r"(static_cast<int>(keep)));
}

#undef ALL_FRAGMENTS
#undef FRAGMENTS
#undef FRAGMENT
