// The product on the ordinary cores, for any GPU and either precision (read pipeline.h first).
#include "gemm/kernels/pipeline.h"
#include "gemm/loaders/register_loader.h"

namespace {

// The lanes stand 8 by 4, and each has `down` by `across` sums. A lane's rows and columns come in Vecs, which
// take turns with the other lanes'. So what a warp loads at once lies side by side, in different banks.
template <int down, int across>
struct FmaWarp {
  template <int lines, int depth, bool lines_are_rows, int threads, int width>
  using Loader = RegisterLoader<lines, depth, lines_are_rows, threads, width>;
  static constexpr Method method = Method::ordinary_cores;
  static bool runs_here() { return true; }
  static constexpr int rows = 8 * down, columns = 4 * across, slice = 1, vecs_across = across / vec_size;
  static constexpr int band_rows = 8 * vec_size, band_padding = vec_size;

  struct Layout {
    __device__ static constexpr Place at(int r) {
      const int i = r / vecs_across;
      return {i / vec_size * 8 * vec_size + i % vec_size, r % vecs_across * 4 * vec_size};
    }

    // Shared memory serves a 16-byte load in two passes, not four, if each lane wants the same as the lane
    // one or two away. So each four lanes stand in a square.
    __device__ static Place origin() {
      const int lane = threadIdx.x % warp_size;
      return {(lane / 8 * 2 + lane / 2 % 2) * vec_size, (lane / 4 % 2 * 2 + lane % 2) * vec_size};
    }
  };

  Place corner;
  Vec<> sums[down * vecs_across];

  struct Slice {
    Vec<> a[down / vec_size], b[vecs_across];
  };

  template <class Buffer>
  __device__ __forceinline__ Slice read(const Buffer& tiles, int k) const {
    const Place origin = corner + Layout::origin();
    Slice values;
#pragma unroll
    for (int i = 0; i < down; i += vec_size)
      values.a[i / vec_size] = load_vec(&tiles.a.at[k][origin.row + 8 * i]);
#pragma unroll
    for (int j = 0; j < across; j += vec_size)
      values.b[j / vec_size] = load_vec(&tiles.b.at[k][origin.column + 4 * j]);
    return values;
  }

  // Going back and forth, each multiply-add shares an operand with the one before, and need not fetch it.
  __device__ __forceinline__ void multiply(const Slice& values) {
#pragma unroll
    for (int v = 0; v < down * across; ++v) {
      const int i = v / across, j = i % 2 == 0 ? v % across : across - 1 - v % across;
      sums[i * vecs_across + j / vec_size][j % vec_size] +=
          values.a[i / vec_size][i % vec_size] * values.b[j / vec_size][j % vec_size];
    }
  }
};

// All fit in the 48 KB of shared memory that every GPU has. Doubles take twice the registers.
constexpr bool in_float = sizeof(real) == 4;
constexpr int depth = in_float ? 16 : 8, blocks = in_float ? 3 : 2;

// The larger a tile, the more often each value is used once it is loaded. In the small ones, warps share out
// the depth, to give a small product's work to all SMs. The last three waste less at a thin one's edge.
const KernelEntry variants[] = {
    pipelined<Shape<FmaWarp<8, 8>, 2, 2, 1, depth, 2, blocks>>("gemm.fma_large"),              // 128x64
    pipelined<Shape<FmaWarp<8, 8>, 1, 2, 2, in_float ? 32 : 8, 2, blocks>>("gemm.fma_small"),  // 64x64
    pipelined<Shape<FmaWarp<4, 8>, 1, 2, 2, 2 * depth, 2, blocks + 1>>("gemm.fma_slim"),       // 32x64
    pipelined<Shape<FmaWarp<4, 4>, 1, 2, 4, 4 * depth, 2, 2>>("gemm.fma_tiny"),                // 32x32
    pipelined<Shape<FmaWarp<8, 8>, 2, 1, 2, depth, 2, blocks>>("gemm.fma_tall"),               // 128x32
    pipelined<Shape<FmaWarp<8, 8>, 1, 4, 1, depth, 2, blocks>>("gemm.fma_low"),                // 64x128
    pipelined<Shape<FmaWarp<4, 16>, 1, 4, 1, depth, 2, blocks>>("gemm.fma_wide")};             // 32x256

}  // namespace
