// Asynchronous copies. In the rung below, the warps spend more instructions on moving and splitting values
// than on multiplying them. Here cp.async fills shared memory in the background, and ldmatrix loads whole
// fragments for mma.sync. Such a copy cannot change what it moves, so a first kernel does the splitting.
#include <mma.h>

#include "gemm.h"
#include "ptx/cp_async.h"
#include "ptx/ldmatrix.h"
#include "ptx/mma.h"
#include "ptx/swizzle.h"

NEEDS(sm_80, float);

using nvcuda::wmma::__float_to_tf32;

constexpr int tile = 128, depth = 16;  // of a block
constexpr int down = 4, across = 4;    // of a warp, in fragments of 16x8
constexpr int threads = 256, stages = 3;

// <quote split>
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
// </quote>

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

__global__ static void __launch_bounds__(threads) gemm_async_copies(Gemm p, const Line* a, const Line* b) {
  extern __shared__ Stage ring[];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int y = warp / 4 * (16 * down), x = warp % 4 * (8 * across);

  float sum[down][across][4] = {};
  // <quote pipeline>
  for (int step = 0; step < stages - 1; ++step) start_copies(ring[step], p, a, b, step);
  for (int step = 0; step < ceil_div(p.nk, depth); ++step) {
    __pipeline_wait_prior(stages - 2);  // this thread's copies for this step are in
    __syncthreads();                    // so are everyone's, and nobody is still reading the last step's
    start_copies(ring[(step + stages - 1) % stages], p, a, b, step + stages - 1);
    const Stage& now = ring[step % stages];
    // </quote>

    // <quote fragments>
    // Each lane names one row of 16 bytes. Pieces 0 to 3 of a line are its high parts, and 4 to 7 its low
    // ones.
    uint32_t b_high[across][4], b_low[across][4];
#pragma unroll
    for (int j = 0; j < across; ++j) {
      ldmatrix_x4(b_high[j], &now.b[swizzled(x + 8 * j + lane % 8, lane / 8)]);
      ldmatrix_x4(b_low[j], &now.b[swizzled(x + 8 * j + lane % 8, lane / 8 + 4)]);
    }
    // </quote>
#pragma unroll
    for (int i = 0; i < down; ++i) {
      uint32_t a_high[2][4], a_low[2][4];
      for (int k = 0; k < 2; ++k) {
        ldmatrix_x4(a_high[k], &now.a[swizzled(y + 16 * i + lane % 16, 2 * k + lane / 16)]);
        ldmatrix_x4(a_low[k], &now.a[swizzled(y + 16 * i + lane % 16, 2 * k + lane / 16 + 4)]);
      }
#pragma unroll
      for (int j = 0; j < across; ++j) {
        float part[4] = {};
        for (int k = 0; k < 2; ++k) mma_m16n8k8_tf32(part, a_low[k], b_high[j][2 * k], b_high[j][2 * k + 1]);
        for (int k = 0; k < 2; ++k) mma_m16n8k8_tf32(part, a_high[k], b_low[j][2 * k], b_low[j][2 * k + 1]);
        for (int k = 0; k < 2; ++k) mma_m16n8k8_tf32(part, a_high[k], b_high[j][2 * k], b_high[j][2 * k + 1]);
        for (int e = 0; e < 4; ++e) sum[i][j][e] += part[e];
      }
    }
  }

  // ptx/mma.h says which element each sum is. All loads of C come before any store, so that they overlap.
#pragma unroll
  for (int pass = 0; pass < 2; ++pass) {
#pragma unroll
    for (int e = 0; e < down * across * 4; ++e) {
      const int i = blockIdx.y * tile + y + e / 4 / across * 16 + lane / 4 + e / 2 % 2 * 8;
      const int j = blockIdx.x * tile + x + e / 4 % across * 8 + lane % 4 * 2 + e % 2;
      float& value = sum[e / 4 / across][e / 4 % across][e % 4];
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
  setup.allow_shared(gemm_async_copies, shared_bytes);
  return [=] {
    split<<<ceil_div(p.ni, 16) * steps, dim3(depth, 16)>>>(p.A, p.ni, p.nk, p.nk, 1, a);
    split<<<ceil_div(p.nj, 16) * steps, dim3(depth, 16)>>>(p.B, p.nj, 1, p.nk, p.nj, b);
    gemm_async_copies<<<grid_covering(p.nj, p.ni, dim3(tile, tile)), threads, shared_bytes>>>(p, a, b);
  };
}
