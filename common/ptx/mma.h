// mma.sync: the 32 lanes of a warp together work out d += a b on a tensor core. In a name, m16n8k8 means that
// d is 16x8, a is 16x8 and b is 8x8 (m by k, and k by n).
//
// Each lane holds a few elements of each matrix, called its fragment. With g = lane / 4 and t = lane % 4:
//
//   d[0], d[1]   row g, columns 2t and 2t + 1
//   d[2], d[3]   row g + 8, the same columns
//   a[i]         row g + 8 (i % 2), word t + 4 (i / 2) of that row
//   b0, b1       column g, words t and t + 4 of that column
//
// A word is one register: two neighbouring FP16 values, one TF32 value, or one double.
#pragma once

#include <cstdint>

#include "harness/rung.h"

// sm_75 and later. On sm_75 it is two m16n8k8.
__device__ __forceinline__ void mma_m16n8k16_f16(float (&d)[4], const uint32_t (&a)[4], uint32_t b0,
                                                 uint32_t b1) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4, %5}, {%8}, {%0,%1,%2,%3};\n"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%6, %7}, {%9}, {%0,%1,%2,%3};"
#endif
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

// sm_80 and later. A TF32 value is the bits of a float, of which the lowest 13 are ignored.
__device__ __forceinline__ void mma_m16n8k8_tf32(float (&d)[4], const uint32_t (&a)[4], uint32_t b0,
                                                 uint32_t b1) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

// sm_80 and later. It rounds as a chain of ordinary multiply-adds does. Before sm_90 it is two m8n8k4.
__device__ __forceinline__ void mma_m16n8k4_f64(double (&d)[4], double a0, double a1, double b0) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
#else
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%6}, {%0, %1};\n"
      "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2, %3}, {%5}, {%6}, {%2, %3};"
#endif
      : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
      : "d"(a0), "d"(a1), "d"(b0));
}
