// TMA and warp specialization. In the rung below, all warps copy, and all meet at a barrier in every step, so
// the tensor cores rest while the sums are added up. Here one producer thread orders the copies from Hopper's
// copy engine, and two consumer warpgroups only multiply. Each waits on an mbarrier, for just what it needs.
#include <mma.h>

#include "gemm.h"
#include "ptx/fence.h"
#include "ptx/tensor_map.h"
#include "ptx/tma.h"
#include "ptx/wgmma.h"

NEEDS(sm_90a, float);

using nvcuda::wmma::__float_to_tf32;

constexpr int tile = 128, depth = 16;  // of a block
constexpr int across = tile / 8;       // a warp has one row of fragments of 16x8
constexpr int consumers = 2 * warpgroup_threads, threads = consumers + 32, stages = 6;

// One step's worth of a row of A or a column of B: 128 bytes, in eight pieces of 16.
struct alignas(16) Line {
  float high[depth], low[depth];
};

// Writes `count` rows or columns as to[count][steps], with zeros past the depth's end.
__global__ static void split(const float* from, int count, int stride, int nk, int k_stride, Line* to) {
  const int steps = ceil_div(nk, depth), step = blockIdx.x % steps;
  const int n = blockIdx.x / steps * blockDim.y + threadIdx.y, k = step * depth + threadIdx.x;
  if (n >= count) return;
  const float x = k < nk ? from[n * stride + k * k_stride] : 0, high = __float_to_tf32(x);
  to[n * steps + step].high[threadIdx.x] = high;
  to[n * steps + step].low[threadIdx.x] = __float_to_tf32(x - high);
}

struct Stage {
  float4 a[tile * 8], b[tile * 8];  // a Line for each row or column of the tile, swizzled
};

// Starts part = the products of one step, for this warpgroup's 64 rows. The k-th descriptor of a line names
// its k-th 8 values: 0 and 1 are the high parts, 2 and 3 the low ones.
__device__ __forceinline__ static void start_products(float (&part)[across][4], const Stage& now) {
  const float4* const a = &now.a[threadIdx.x / warpgroup_threads * 64 * 8];
  wgmma_fence(part);
  for (int k = 0; k < 2; ++k) wgmma_tf32(part, wgmma_descriptor(a, k + 2), wgmma_descriptor(now.b, k), k > 0);
  for (int k = 0; k < 2; ++k) wgmma_tf32(part, wgmma_descriptor(a, k), wgmma_descriptor(now.b, k + 2), true);
  for (int k = 0; k < 2; ++k) wgmma_tf32(part, wgmma_descriptor(a, k), wgmma_descriptor(now.b, k), true);
  wgmma_commit_group();
}

__global__ static void __launch_bounds__(threads)
    gemm_tma(Gemm p, const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b) {
  extern __shared__ __align__(1024) Stage ring[];  // the swizzle counts from a multiple of 1024
  __shared__ Mbarrier full[stages], empty[stages];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, steps = ceil_div(p.nk, depth);

  if (threadIdx.x < stages) {
    mbarrier_init(full[threadIdx.x], 1);  // the producer arrives here, and the copies report here
    mbarrier_init(empty[threadIdx.x],
                  consumers);  // each consumer thread arrives when it is done with a stage
    fence_proxy_async();
  }
  __syncthreads();

  // <quote roles>
  if (threadIdx.x == consumers) {  // the producer
    for (int step = 0; step < steps; ++step) {
      const int s = step % stages, lap = step / stages;
      if (lap > 0) mbarrier_wait_parity(empty[s], (lap - 1) % 2);
      mbarrier_arrive_expect_tx(full[s], sizeof(Stage));
      cp_async_bulk_tensor_2d(ring[s].a, &a, step * 2 * depth, blockIdx.y * tile, full[s]);
      cp_async_bulk_tensor_2d(ring[s].b, &b, step * 2 * depth, blockIdx.x * tile, full[s]);
    }
  }
  if (threadIdx.x >= consumers) return;

  float sum[across][4] = {}, part[across][4] = {};
  for (int step = 0; step < steps; ++step) {
    const int s = step % stages, lap = step / stages;
    mbarrier_wait_parity(full[s], lap % 2);
    start_products(part, ring[s]);
    wgmma_wait_group(part);
    mbarrier_arrive(empty[s]);
#pragma unroll
    for (int e = 0; e < across * 4; ++e) sum[e / 4][e % 4] += part[e / 4][e % 4];
  }
  // </quote>

  // ptx/mma.h says which element each sum is. All loads of C come before any store, so that they overlap.
#pragma unroll
  for (int pass = 0; pass < 2; ++pass) {
#pragma unroll
    for (int e = 0; e < across * 4; ++e) {
      const int i = blockIdx.y * tile + warp * 16 + lane / 4 + e / 2 % 2 * 8;
      const int j = blockIdx.x * tile + e / 4 * 8 + lane % 4 * 2 + e % 2;
      float& value = sum[e / 4][e % 4];
      if (i < p.ni && j < p.nj && pass == 0) value = p.alpha * value + p.beta * p.C[i * p.nj + j];
      if (i < p.ni && j < p.nj && pass == 1) p.C[i * p.nj + j] = value;
    }
  }
}

PREPARED_RUNG(Gemm p, Setup& setup) {
  const int steps = ceil_div(p.nk, depth);
  Line* const a = setup.scratch<Line>(p.ni * steps);
  Line* const b = setup.scratch<Line>(p.nj * steps);
  // <quote maps>
  // To the TMA, each is a matrix of floats, out of which it takes boxes of `tile` rows by one Line.
  const int columns = steps * 2 * depth;
  const CUtensorMap a_map = tensor_map_2d(a->high, p.ni, columns, columns, tile, 2 * depth);
  const CUtensorMap b_map = tensor_map_2d(b->high, p.nj, columns, columns, tile, 2 * depth);
  // </quote>
  const int shared_bytes = stages * sizeof(Stage);
  setup.allow_shared(gemm_tma, shared_bytes);
  return [=] {
    split<<<ceil_div(p.ni, 16) * steps, dim3(depth, 16)>>>(p.A, p.ni, p.nk, p.nk, 1, a);
    split<<<ceil_div(p.nj, 16) * steps, dim3(depth, 16)>>>(p.B, p.nj, 1, p.nk, p.nj, b);
    gemm_tma<<<grid_covering(p.nj, p.ni, dim3(tile, tile)), threads, shared_bytes>>>(p, a_map, b_map);
  };
}
