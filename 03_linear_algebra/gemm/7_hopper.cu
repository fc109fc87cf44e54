// Hopper's wgmma. In the rung below, every operand passes through registers on its way to the tensor cores.
// Here they read shared memory themselves: one instruction, issued by a warpgroup of four warps, multiplies
// 64x8 by 8x128 in the background. The copies are those of the rung below.
#include <mma.h>

#include "gemm.h"
#include "ptx/cp_async.h"
#include "ptx/fence.h"
#include "ptx/wgmma.h"

NEEDS(sm_90a, float);

using nvcuda::wmma::__float_to_tf32;

constexpr int tile = 128, depth = 16;  // of a block
constexpr int across = tile / 8;       // a warp has one row of fragments of 16x8
constexpr int threads = 2 * warpgroup_threads, stages = 6;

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

// Starts this thread's share of copying one step into a stage. Past an edge of C the last line stands in: the
// sums that it goes into are never written.
__device__ static void start_copies(Stage& to, Gemm p, const Line* a, const Line* b, int step) {
  const int steps = ceil_div(p.nk, depth), piece = threadIdx.x % 8;
  const int top = blockIdx.y * tile, left = blockIdx.x * tile;
#pragma unroll
  for (int first = 0; first < tile && step < steps; first += threads / 8) {
    const int line = first + threadIdx.x / 8;
    const float4* const of_a = (const float4*)&a[min(top + line, p.ni - 1) * steps + step];
    const float4* const of_b = (const float4*)&b[min(left + line, p.nj - 1) * steps + step];
    __pipeline_memcpy_async(&to.a[swizzled(line, piece)], &of_a[piece], 16);
    __pipeline_memcpy_async(&to.b[swizzled(line, piece)], &of_b[piece], 16);
  }
  __pipeline_commit();  // even with no copies, so that every step has its group
}

// <quote products>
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
// </quote>

__global__ static void __launch_bounds__(threads) gemm_hopper(Gemm p, const Line* a, const Line* b) {
  extern __shared__ __align__(1024) Stage ring[];  // wgmma's swizzle counts from a multiple of 1024
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;

  float sum[across][4] = {}, part[across][4] = {};
  for (int step = 0; step < stages - 1; ++step) start_copies(ring[step], p, a, b, step);
  // <quote loop>
  for (int step = 0; step < ceil_div(p.nk, depth); ++step) {
    __pipeline_wait_prior(stages - 2);
    fence_proxy_async();  // shows what this thread has copied to the tensor cores
    __syncthreads();
    start_products(part, ring[step % stages]);
    start_copies(ring[(step + stages - 1) % stages], p, a, b, step + stages - 1);
    wgmma_wait_group(part);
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
  const int shared_bytes = stages * sizeof(Stage);
  setup.allow_shared(gemm_hopper, shared_bytes);
  return [=] {
    split<<<ceil_div(p.ni, 16) * steps, dim3(depth, 16)>>>(p.A, p.ni, p.nk, p.nk, 1, a);
    split<<<ceil_div(p.nj, 16) * steps, dim3(depth, 16)>>>(p.B, p.nj, 1, p.nk, p.nj, b);
    gemm_hopper<<<grid_covering(p.nj, p.ni, dim3(tile, tile)), threads, shared_bytes>>>(p, a, b);
  };
}
