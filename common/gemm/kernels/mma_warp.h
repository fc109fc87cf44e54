// What the pipelined kernels on tensor cores share: a warp's sums, `down` by `across` squares of 16x16, and
// reading the operands for them.
#pragma once

#include "gemm/epilogue/fragments.h"
#include "gemm/kernels/pipeline.h"
#include "gemm/loaders/async_loader.h"
#include "ptx/mma.h"

// The Arithmetic has a `method`, a `slice`, and add(d, a, b), which adds one fragment's products to d.
template <class Arithmetic, int down, int across>
struct MmaWarp : Arithmetic, FragmentSums<down, 2 * across> {
  template <int lines, int depth, bool lines_are_rows, int threads, int width>
  using Loader = AsyncLoader<lines, depth, lines_are_rows, threads, width>;
  static constexpr int slice = Arithmetic::slice, band_rows = 16, band_padding = 8;

  // Only the likes of the A100 and H100, which their quick doubles give away, gain from tensor cores with
  // doubles or with three TF32 products. On other cards the ordinary cores are as fast.
  static bool runs_here() { return device_attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio) <= 4; }

  struct Slice {
    Fragment<slice> a[down], b[across];
  };

  template <class Buffer>
  __device__ __forceinline__ Slice read(const Buffer& tiles, int k) const {
    Slice values;
#pragma unroll
    for (int i = 0; i < down; ++i)
      values.a[i] = tiles.a.template fragment<slice>(this->corner.row + 16 * i, k);
#pragma unroll
    for (int j = 0; j < across; ++j)
      values.b[j] = tiles.b.template fragment<slice>(this->corner.column + 16 * j, k);
    return values;
  }

  __device__ __forceinline__ void multiply(const Slice& values) {
#pragma unroll
    for (int v = 0; v < down * 2 * across; ++v) {
      const int i = v / (2 * across), j = v % (2 * across);
      real d[4] = {this->at(i, j, 0), this->at(i, j, 1), this->at(i, j, 2), this->at(i, j, 3)};
      Arithmetic::add(d, values.a[i], values.b[j / 2].at[j % 2]);
#pragma unroll
      for (int e = 0; e < 4; ++e) this->at(i, j, e) = d[e];
    }
  }
};
