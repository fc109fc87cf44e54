// Large products on the tensor cores of sm_75 and later, from split operands (see split/fp16_format.h).
//
// Each warp has 64x32 of a 128x128 tile. One step's operands fill the 64 KB of shared memory that a T4 has,
// so there is no second buffer. Instead, each part of this one is refilled while the warps work on the rest.
#include <cstring>

#include "gemm/kernels/kernel.h"
#include "gemm/split/fp16_sums.h"
#include "ptx/cp_async.h"
#include "ptx/ldmatrix.h"
#include "ptx/mma.h"

NEEDS(sm_75, float);

namespace {

using WarpSums = SplitSums<4, 4>;

// Copies every `jump`-th of a tile's eight chunks of 32 lines, from the `first` on.
template <int first, int jump>
class ChunkCopy {
 public:
  __device__ __forceinline__ ChunkCopy(SplitValues& to, const SplitValues& from)
      : to_(reinterpret_cast<uint4*>(&to) + threadIdx.x) {
#pragma unroll
    for (int chunk = first; chunk < 8; chunk += jump) {
      const uint4* const piece = reinterpret_cast<const uint4*>(&from) + threadIdx.x + chunk * tile_threads;
      if constexpr (BUILD_ARCH >= 80) {
        __pipeline_memcpy_async(to_ + chunk * tile_threads, piece, sizeof *piece);
      } else {
        held_[chunk] = *piece;
      }
    }
  }

  __device__ __forceinline__ void finish() const {
    __pipeline_commit();
    __pipeline_wait_prior(0);
    if constexpr (BUILD_ARCH < 80) {
#pragma unroll
      for (int chunk = first; chunk < 8; chunk += jump) to_[chunk * tile_threads] = held_[chunk];
    }
  }

 private:
  uint4* to_;
  uint4 held_[8] = {};  // without cp.async, the values wait in registers
};

// A warp's part of b for a whole step: [fragment][32 of the depth][8 of the depth].
struct RegistersOfB {
  uint32_t high[4][2][4], low[4][2][4];

  __device__ __forceinline__ void read(const SplitValues& b, int column) {
    const int lane = threadIdx.x % warp_size;
#pragma unroll
    for (int v = 0; v < 8; ++v) {
      const int at = swizzled(column + v / 2 * 8 + lane % 8, v % 2 * 4 + lane / 8);
      ldmatrix_x4(high[v / 2][v % 2], &b.high[at]);
      ldmatrix_x4(low[v / 2][v % 2], &b.low[at]);
    }
  }
};

// A step of the warp's i-th row of fragments.
__device__ __forceinline__ void multiply_row(WarpSums& sums, int i, const SplitValues& a,
                                             const RegistersOfB& b, const WarpSums::Scales& scales) {
  const int lane = threadIdx.x % warp_size;
  float products[4][4], mixed[4][4] = {};
#pragma unroll
  for (int k = 0; k < split_depth / 16; ++k) {
    uint32_t a_high[4], a_low[4];
    const int at = swizzled(sums.corner.row + 16 * i + lane % 16, 2 * k + lane / 16);
    ldmatrix_x4(a_high, &a.high[at]);
    ldmatrix_x4(a_low, &a.low[at]);
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      const uint32_t *const high = &b.high[j][k / 2][k % 2 * 2], *const low = &b.low[j][k / 2][k % 2 * 2];
      // Older tensor cores drop more bits as they add, so the ordinary cores add up the high products.
      float highs[4] = {};
      mma_m16n8k16_f16(mixed[j], a_low, high[0], high[1]);
      mma_m16n8k16_f16(highs, a_high, high[0], high[1]);
      mma_m16n8k16_f16(mixed[j], a_high, low[0], low[1]);
#pragma unroll
      for (int e = 0; e < 4; ++e) products[j][e] = k == 0 ? highs[e] : products[j][e] + highs[e];
    }
  }
#pragma unroll
  for (int e = 0; e < 16; ++e) products[e / 4][e % 4] += low_weight * mixed[e / 4][e % 4];
  sums.add_scaled(i, products, scales);
}

// The even chunks of a hold every warp's first two rows of fragments, and the odd ones the other two.
__global__ void __launch_bounds__(tile_threads) mma_f16_product(Product p, Schedule schedule) {
  extern __shared__ SplitValues tiles[];
  SplitValues &a = tiles[0], &b = tiles[1];
  const int warp = threadIdx.x / warp_size;
  const Task task = schedule.task(blockIdx.x);
  const SplitOperands split(p, schedule.split);
  WarpSums sums{{{warp % 2 * 64, warp / 2 * 32}}};
  wait_for_earlier_kernels();
  prefetch_result<split_lines, split_lines, tile_threads>(p, task);

#pragma unroll 1
  for (int term = 0; term < p.terms(); ++term) {
    const SplitTile *left = split.left(task, term) + task.first_step,
                    *right = split.right(task, term) + task.first_step;
    bool exact = false;
    const auto refill = [&](auto meanwhile) {
      const ChunkCopy<0, 1> all_of_b(b, *right);
      const ChunkCopy<0, 2> even_of_a(a, *left);
      const float least = fminf(least_scale(left->scale), least_scale(right->scale));
      meanwhile();
      all_of_b.finish();
      even_of_a.finish();
      exact = __any_sync(all_lanes, least == raw);
      __syncthreads();
    };
    refill([] {});

#pragma unroll 1
    for (int step = task.first_step; step < task.end_step; ++step) {
      const ChunkCopy<1, 2> odd_of_a(a, *left);
      const WarpSums::Scales scales = sums.load_scales(left->scale, right->scale);
      const SplitTile *const a_now = left, *const b_now = right;
      if (step + 1 < task.end_step) ++left, ++right;  // copying in vain at the end is cheaper than a branch
      if (exact) {
        odd_of_a.finish();
        sums.add_exactly(a, *a_now, b, *b_now, [] { __syncthreads(); });
        __syncthreads();
        refill([] {});
        continue;
      }
      RegistersOfB of_b;
      of_b.read(b, sums.corner.column);
      multiply_row(sums, 0, a, of_b, scales);
      multiply_row(sums, 1, a, of_b, scales);
      odd_of_a.finish();
      __syncthreads();
      refill([&] {
        multiply_row(sums, 2, a, of_b, scales);
        multiply_row(sums, 3, a, of_b, scales);
      });
    }
  }
  sums.write<split_lines>(p, task, reinterpret_cast<Staging*>(tiles)[warp]);
}

// Three products pay only on tensor cores that are over three times as fast as the ordinary ones. The sm_75
// cards with a small L2 (GTX 16) only imitate them, and from RTX 30 on, a GeForce's are just twice as fast.
bool split_pays() {
  cudaDeviceProp gpu{};
  CUDA_CHECK(cudaGetDeviceProperties(&gpu, current_device()));
  return gpu.major == 7 ? gpu.l2CacheSize > 2 << 20 : std::strstr(gpu.name, "GeForce") == nullptr;
}

const std::array any_layout{mma_f16_product, mma_f16_product, mma_f16_product};
const KernelEntry entry({"gemm.f16_large", split_pays, split_lines, split_lines, split_depth, tile_threads,
                         2 * sizeof(SplitValues), 1, any_layout, Method::split_beforehand});

}  // namespace
