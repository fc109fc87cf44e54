// A warp's 64x32 piece of the result, held in registers as 8x8 elements a thread.
#pragma once

#include "blocks/product/epilogue.h"
#include "blocks/warp.h"

struct WarpTile {
  static constexpr int rows = 64, columns = 32, quads = 16;

  // A thread has two groups of four rows and two of four columns, half a tile apart. So the quads that a warp
  // loads at once lie side by side, in different banks.
  __device__ static Place place(int quad) {
    const int lane = static_cast<int>(threadIdx.x) % warp_size, i = quad / 2;
    return {i / 4 * 32 + lane / 4 * 4 + i % 4, quad % 2 * 16 + lane % 4 * 4};
  }

  Quad sums[quads] = {};
};

// `a` and `b` point at the warp's corner of two slabs. Four loads feed 64 multiply-adds.
template <int depth, int a_stride, int b_stride>
__device__ __forceinline__ void multiply_add(WarpTile& tile, const real* a, const real* b) {
  const Place mine = WarpTile::place(0);
#pragma unroll
  for (int k = 0; k < depth; ++k) {
    Quad from_a[2], from_b[2];
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      from_a[half] = *reinterpret_cast<const Quad*>(&a[k * a_stride + mine.row + 32 * half]);
      from_b[half] = *reinterpret_cast<const Quad*>(&b[k * b_stride + mine.column + 16 * half]);
    }
#pragma unroll
    for (int i = 0; i < 8; ++i) {
#pragma unroll
      for (int j = 0; j < 8; ++j)
        tile.sums[2 * i + j / 4].at[j % 4] += from_a[i / 4].at[i % 4] * from_b[j / 4].at[j % 4];
    }
  }
}
