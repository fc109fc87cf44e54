// The product on the ordinary cores, for any GPU and either precision.
#include "blocks/product/slab_kernel.h"

namespace {

struct Fma {
  // 64 sums a thread leave room for two blocks in an SM's registers; in double precision, for one.
  static constexpr int blocks_per_sm = sizeof(real) == 4 ? 2 : 1;

  template <int depth, int a_stride, int b_stride>
  __device__ __forceinline__ static void multiply(WarpTile& tile, const real* a, const real* b) {
    multiply_add<depth, a_stride, b_stride>(tile, a, b);
  }
};

// 128x128: each value that is loaded is used 128 times.
struct Large : Fma {
  static constexpr int warps_down = 2, warps_across = 4, depth = 64 / sizeof(real);
};

// 64x32, with the warps sharing out the depth: eight times as many tiles, to give a small product's work to
// all SMs.
struct Small : Fma {
  static constexpr int warps_down = 1, warps_across = 1, depth = 32;
};

}  // namespace

const ProductKernel fma_large{SlabTile<Large>::costs(0.18 * Large::depth, 3), Presplit::none,
                              launch_slab_product<Large>};
const ProductKernel fma_small{SlabTile<Small>::costs(0.9, 1.5), Presplit::none, launch_slab_product<Small>};
