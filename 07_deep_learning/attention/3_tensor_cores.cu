// Both products on tensor cores, as three TF32 products each (GEMM's rungs 5 and 6). A warp takes 16 queries
// for itself. Its scores come out of mma.sync in almost the layout in which the next mma.sync wants them, so
// the weights never leave the registers.
#include <mma.h>

#include "attention.h"
#include "device/warp.h"
#include "ptx/mma.h"

NEEDS(sm_80, float);

using nvcuda::wmma::__float_to_tf32;

constexpr int tile = 64, across = tile / 8;  // keys or columns, and fragments of 16x8
constexpr int threads = 256, queries = threads / warp_size * 16;
constexpr int halves = 2;  // a block writes two tiles' width of O; a greater depth takes more blocks

// The bits of a float's high part in x, and of its low part in y.
__device__ static uint2 split(float value) {
  const float high = __float_to_tf32(value);
  return {__float_as_uint(high), __float_as_uint(__float_to_tf32(value - high))};
}

// An element of this block's head, split; zero past the edges.
__device__ static uint2 load(Attention p, const float* from, int i, int d) {
  return split(i < p.length && d < p.depth ? __ldg(&from[(blockIdx.y * p.length + i) * p.depth + d]) : 0);
}

struct SplitTile {
  unsigned high[tile][tile + 4], low[tile][tile + 4];
  __device__ uint2 at(int i, int d) const { return {high[i][d], low[i][d]}; }
};

__device__ static void load_tile(SplitTile& to, Attention p, const float* from, int top, int left) {
  __syncthreads();
#pragma unroll
  for (int first = 0; first < tile; first += threads / tile) {
    const int i = first + threadIdx.x / tile, d = threadIdx.x % tile;
    const uint2 parts = load(p, from, top + i, left + d);
    to.high[i][d] = parts.x;
    to.low[i][d] = parts.y;
  }
  __syncthreads();
}

// sum += a b, for fragments as in ptx/mma.h.
__device__ static void add_product(float (&sum)[4], const uint2 (&a)[4], uint2 b0, uint2 b1) {
  float part[4] = {};
  mma_m16n8k8_tf32(part, {a[0].y, a[1].y, a[2].y, a[3].y}, b0.x, b1.x);
  mma_m16n8k8_tf32(part, {a[0].x, a[1].x, a[2].x, a[3].x}, b0.y, b1.y);
  mma_m16n8k8_tf32(part, {a[0].x, a[1].x, a[2].x, a[3].x}, b0.x, b1.x);
  for (int e = 0; e < 4; ++e) sum[e] += part[e];
}

__global__ static void __launch_bounds__(threads) attention_tensor_cores(Attention p) {
  __shared__ SplitTile b;  // first the keys, then the values
  const int g = threadIdx.x % warp_size / 4, t = threadIdx.x % 4;
  const int query = blockIdx.x * queries + threadIdx.x / warp_size * 16 + g;  // this lane has query + 8 too
  const int first_column = blockIdx.z * halves * tile;
  const float scale = 1 / sqrtf(p.depth);

  float top[2] = {lowest, lowest}, total[2] = {}, out[halves * across][4] = {};
  for (int first_key = 0; first_key < p.length; first_key += tile) {
    float score[across][4] = {};
    for (int left = 0; left < p.depth; left += tile) {
      load_tile(b, p, p.K, first_key, left);
#pragma unroll 2
      for (int d = t; d < tile + t; d += 8) {
        uint2 q[4];
        for (int e = 0; e < 4; ++e) q[e] = load(p, p.Q, query + e % 2 * 8, left + d + e / 2 * 4);
#pragma unroll
        for (int j = 0; j < across; ++j) add_product(score[j], q, b.at(8 * j + g, d), b.at(8 * j + g, d + 4));
      }
    }

#pragma unroll
    for (int r = 0; r < 2; ++r) {  // the online softmax of the rung below; four lanes share a query
      float new_top = top[r];
#pragma unroll
      for (int c = 0; c < 2 * across; ++c) {
        float& s = score[c / 2][2 * r + c % 2];
        s = first_key + c / 2 * 8 + 2 * t + c % 2 < p.length ? s * scale : -INFINITY;
        new_top = fmaxf(new_top, s);
      }
      new_top = warp_reduce<4>(new_top, [](float u, float v) { return fmaxf(u, v); });
      const float fade = expf(top[r] - new_top);
      top[r] = new_top;
      total[r] *= fade;
#pragma unroll
      for (int c = 0; c < 2 * halves * across; ++c) out[c / 2][2 * r + c % 2] *= fade;
#pragma unroll
      for (int c = 0; c < 2 * across; ++c)
        total[r] += score[c / 2][2 * r + c % 2] = expf(score[c / 2][2 * r + c % 2] - new_top);
    }

#pragma unroll
    for (int h = 0; h < halves; ++h) {
      if (first_column + h * tile >= p.depth) break;
      load_tile(b, p, p.V, first_key, first_column + h * tile);
      // <quote weights>
#pragma unroll
      for (int k = 0; k < across; ++k) {
        // A lane has keys 2t and 2t + 1, where mma.sync expects t and t + 4. A sum does not mind the order of
        // its terms, so it is enough to take the rows of V in the same order.
        const uint2 weights[4] = {split(score[k][0]), split(score[k][2]), split(score[k][1]),
                                  split(score[k][3])};
#pragma unroll
        for (int j = 0; j < across; ++j)
          add_product(out[h * across + j], weights, b.at(8 * k + 2 * t, 8 * j + g),
                      b.at(8 * k + 2 * t + 1, 8 * j + g));
      }
      // </quote>
    }
  }

  const float whole[2] = {warp_sum<4>(total[0]), warp_sum<4>(total[1])};
#pragma unroll
  for (int e = 0; e < halves * across * 4; ++e) {
    const int i = query + e / 2 % 2 * 8, d = first_column + e / 4 * 8 + 2 * t + e % 2;
    if (i < p.length && d < p.depth)
      p.O[(blockIdx.y * p.length + i) * p.depth + d] = out[e / 4][e % 4] / whole[e / 2 % 2];
  }
}

RUNG(Attention p) {
  const dim3 grid(ceil_div(p.length, queries), p.heads, ceil_div(p.depth, halves * tile));
  attention_tensor_cores<<<grid, threads>>>(p);
}
