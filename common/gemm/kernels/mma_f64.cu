// Double precision on tensor cores (read pipeline.h first). They take doubles whole, so nothing is split.
#include "gemm/kernels/mma_warp.h"

NEEDS(sm_80, double);

namespace {

struct F64 {
  static constexpr Method method = Method::whole_doubles;
  static constexpr int slice = 4;

  __device__ __forceinline__ static void add(double (&d)[4], const Fragment<4>& a, const double (&b)[1]) {
    mma_m16n8k4_f64(d, a.at[0][0], a.at[1][0], b[0]);
  }
};

// These kernels draw so much power that the clock drops, and it drops least with the largest tile. Of smaller
// ones an SM holds several, so one block multiplies while another waits for its first tiles or writes. The
// last four waste less at the edge of a thin or small product.
const KernelEntry variants[] = {
    pipelined<Shape<MmaWarp<F64, 4, 2>, 2, 4, 1, 16, 4, 1>>("gemm.f64_large"),   // 128x128
    pipelined<Shape<MmaWarp<F64, 2, 2>, 4, 2, 1, 16, 3, 2>>("gemm.f64_medium"),  // 128x64
    pipelined<Shape<MmaWarp<F64, 2, 2>, 2, 2, 1, 16, 3, 4>>("gemm.f64_small"),   // 64x64
    pipelined<Shape<MmaWarp<F64, 2, 2>, 2, 2, 2, 32, 3, 2>>("gemm.f64_deep"),    // 64x64, with 8 warps
    pipelined<Shape<MmaWarp<F64, 2, 2>, 2, 1, 2, 16, 4, 4>>("gemm.f64_tall"),    // 64x32
    pipelined<Shape<MmaWarp<F64, 2, 2>, 1, 2, 2, 16, 4, 4>>("gemm.f64_low"),     // 32x64
    pipelined<Shape<MmaWarp<F64, 2, 2>, 1, 4, 1, 16, 3, 3>>("gemm.f64_wide"),    // 32x128
    pipelined<Shape<MmaWarp<F64, 1, 2>, 2, 1, 2, 32, 4, 3>>("gemm.f64_tiny")};   // 32x32

}  // namespace
