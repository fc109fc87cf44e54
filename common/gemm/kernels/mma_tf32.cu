// Small and thin products on the tensor cores of sm_80 and later (read pipeline.h and split/tf32.h first).
// Where few tiles need each value, a launch that splits the operands would cost more than it saves, so here
// each warp splits what it reads.
#include "gemm/kernels/mma_warp.h"
#include "gemm/split/tf32.h"

NEEDS(sm_80, float);

namespace {

struct Tf32 {
  static constexpr Method method = Method::split_in_each_step;
  static constexpr int slice = 16;

  // Once the loop around this is unrolled, the compiler splits each value only once.
  __device__ __forceinline__ static void add(float (&d)[4], const Fragment<16>& rows,
                                             const float (&column)[4]) {
    const Tf32Parts a[2] = {split_to_tf32(rows, 0), split_to_tf32(rows, 1)}, b(column);
    // Tensor cores round toward zero. So the small products go first, and the long sum is kept outside them.
    float products[4] = {};
#pragma unroll
    for (int k = 0; k < 2; ++k) {
      mma_m16n8k8_tf32(products, a[k].low, b.high[2 * k], b.high[2 * k + 1]);
      mma_m16n8k8_tf32(products, a[k].high, b.low[2 * k], b.low[2 * k + 1]);
    }
#pragma unroll
    for (int k = 0; k < 2; ++k) mma_m16n8k8_tf32(products, a[k].high, b.high[2 * k], b.high[2 * k + 1]);
#pragma unroll
    for (int e = 0; e < 4; ++e) d[e] += tf32_product_weight * products[e];
  }
};

// 64x64; and 64x32 with the warps sharing out the depth, for products with too few tiles to fill the SMs.
const KernelEntry variants[] = {pipelined<Shape<MmaWarp<Tf32, 2, 2>, 2, 2, 1, 32, 3, 3>>("gemm.tf32_thin"),
                                pipelined<Shape<MmaWarp<Tf32, 2, 2>, 2, 1, 4, 64, 3, 1>>("gemm.tf32_small")};

}  // namespace
