// wgmma: a warpgroup (four neighbouring warps, from a multiple of four on) works out d += a b in the
// background, reading b straight from shared memory. Only for sm_90a. The calls come in this order:
//
//   wgmma_fence(d);  wgmma_f16(d, a, b, ...) or wgmma_tf32(d, a, b, ...), any number of times;
//   wgmma_commit_group();  other work that leaves d alone;  wgmma_wait_group(d);
//
// d has 64 rows and n = 64 or 128 columns. Warp w has rows 16 w to 16 w + 15, as n / 8 fragments side by
// side, each laid out as in mma.h. One instruction covers 32 bytes of the depth: 16 FP16 values, or 8 TF32.
#pragma once

#include "ptx/shared_address.h"
#include "ptx/swizzle.h"

constexpr int warpgroup_threads = 128;

// In shared memory, each row of a and each column of b is a line of 128 bytes along the depth (see
// swizzle.h). This describes the k-th 32 bytes (k < 4) of such lines, which start at a multiple of 1024.
__device__ __forceinline__ uint64_t wgmma_descriptor(const void* first_line, int k) {
  // Addresses and distances count in 16 bytes.
  constexpr uint64_t swizzled = 1ULL << 62, eight_lines_apart = 64ULL << 32, unused_distance = 1 << 16;
  return (swizzled | eight_lines_apart | unused_distance | (shared_address(first_line) >> 4 & 0x3fff)) +
         2 * k;
}

#define WGMMA_D4(c, j) c(d[j][0]), c(d[j][1]), c(d[j][2]), c(d[j][3])
#define WGMMA_D16(c, j) WGMMA_D4(c, j), WGMMA_D4(c, (j) + 1), WGMMA_D4(c, (j) + 2), WGMMA_D4(c, (j) + 3)

// The compiler does not know that d changes in the background. This keeps uses of d from moving past here.
template <int fragments>
__device__ __forceinline__ void pin_registers(float (&d)[fragments][4]) {
#pragma unroll
  for (int j = 0; j < fragments; ++j) asm volatile("" : WGMMA_D4("+f", j)::"memory");
}

// The same for an operand in registers, whose values must be worked out before the fence.
__device__ __forceinline__ void pin_registers(uint32_t (&a)[4]) {
  asm volatile("" : "+r"(a[0]), "+r"(a[1]), "+r"(a[2]), "+r"(a[3])::"memory");
}

template <int fragments>
__device__ __forceinline__ void pin_registers(uint32_t (&d)[fragments][4]) {
#pragma unroll
  for (auto& fragment : d) pin_registers(fragment);
}

// Puts ordinary uses of the registers before the products that follow.
template <class Sums>
__device__ __forceinline__ void wgmma_fence(Sums& d) {
  pin_registers(d);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ __forceinline__ void wgmma_commit_group() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits for all groups of products but the `latest` few.
template <int latest = 0, class Sums>
__device__ __forceinline__ void wgmma_wait_group(Sums& d) {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(latest) : "memory");
  pin_registers(d);
}

// Each instruction lists all of d's registers, so macros write these functions, for each n and either type:
//
//   wgmma_f16(d, uint64_t a, uint64_t b, int add)         a and b are descriptors
//   wgmma_f16(d, uint32_t (&a)[4], uint64_t b, int add)   a is in registers, laid out as in mma.h
//
// With `add` 0, the product replaces d.
#define WGMMA(n, shape, add, operands)      \
  "{ .reg .pred add; setp.ne.b32 add, " add \
  ", 0;\n"                                  \
  "wgmma.mma_async.sync.aligned.m64n" #n shape " {" WGMMA_R_##n "}, " operands "; }"
#define DEFINE_WGMMA(name, shape, as_is, n, r0, r1, r2, r3, r4, r5)                                \
  __device__ __forceinline__ void name(float (&d)[(n) / 8][4], uint64_t a, uint64_t b, int add) {  \
    asm volatile(WGMMA(n, shape, r2, r0 ", " r1 ", add, 1, 1" as_is as_is)                         \
                 : WGMMA_D_##n                                                                     \
                 : "l"(a), "l"(b), "r"(add));                                                      \
  }                                                                                                \
  __device__ __forceinline__ void name(float (&d)[(n) / 8][4], const uint32_t (&a)[4], uint64_t b, \
                                       int add) {                                                  \
    asm volatile(WGMMA(n, shape, r5, "{" r0 ", " r1 ", " r2 ", " r3 "}, " r4 ", add, 1, 1" as_is)  \
                 : WGMMA_D_##n                                                                     \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "r"(add));                  \
  }
// Only FP16 operands could be transposed, so only they have a flag that says they are not.
#define DEFINE_WGMMAS(...)                                       \
  DEFINE_WGMMA(wgmma_f16, "k16.f32.f16.f16", ", 0", __VA_ARGS__) \
  DEFINE_WGMMA(wgmma_tf32, "k8.f32.tf32.tf32", "", __VA_ARGS__)

#define WGMMA_D_64 WGMMA_D16("+f", 0), WGMMA_D16("+f", 4)
#define WGMMA_D_128 WGMMA_D_64, WGMMA_D16("+f", 8), WGMMA_D16("+f", 12)
#define WGMMA_R_64                                                         \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
  "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define WGMMA_R_128                                                                    \
  WGMMA_R_64                                                                           \
  ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
  "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define WGMMA_R_256                                                                                   \
  WGMMA_R_128                                                                                         \
  ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, " \
  "%83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99, %100, %101, " \
  "%102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, %115, %116, %117, "  \
  "%118, %119, %120, %121, %122, %123, %124, %125, %126, %127"

DEFINE_WGMMAS(64, "%32", "%33", "%34", "%35", "%36", "%37")
DEFINE_WGMMAS(128, "%64", "%65", "%66", "%67", "%68", "%69")

// Unsigned bytes, 32 of the depth at a time, with exact sums in 256 columns.
__device__ __forceinline__ void wgmma_u8(uint32_t (&d)[32][4], uint64_t a, uint64_t b, int add) {
  asm volatile(WGMMA(256, "k32.s32.u8.u8", "%130", "%128, %129, add")
               : WGMMA_D16("+r", 0), WGMMA_D16("+r", 4), WGMMA_D16("+r", 8), WGMMA_D16("+r", 12),
                 WGMMA_D16("+r", 16), WGMMA_D16("+r", 20), WGMMA_D16("+r", 24), WGMMA_D16("+r", 28)
               : "l"(a), "l"(b), "r"(add));
}
