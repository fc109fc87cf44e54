// The device functions that <math.h> lacks. Those that approximate on a GPU are fully accurate here.
#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "atomics.h"

// Cache hints mean nothing here.
#define EMULATOR_LOAD(name)  \
  template <class T>         \
  T name(const T* address) { \
    return *address;         \
  }
#define EMULATOR_STORE(name)                                       \
  template <class T>                                               \
  void name(T* address, typename emulator::Given<T>::type value) { \
    *address = value;                                              \
  }
EMULATOR_LOAD(__ldg)
EMULATOR_LOAD(__ldca)
EMULATOR_LOAD(__ldcg)
EMULATOR_LOAD(__ldcs)
EMULATOR_LOAD(__ldlu)
EMULATOR_LOAD(__ldcv)
EMULATOR_STORE(__stwb)
EMULATOR_STORE(__stcg)
EMULATOR_STORE(__stcs)
EMULATOR_STORE(__stwt)
#undef EMULATOR_LOAD
#undef EMULATOR_STORE

// Like CUDA's, these take mixed types and prefer a number to a NaN.
template <class A, class B, class Common = decltype(A() + B())>
constexpr Common min(A a, B b) {
  return Common(b) < Common(a) || __builtin_isnan(static_cast<double>(a)) ? Common(b) : Common(a);
}

template <class A, class B, class Common = decltype(A() + B())>
constexpr Common max(A a, B b) {
  return Common(b) > Common(a) || __builtin_isnan(static_cast<double>(a)) ? Common(b) : Common(a);
}

// Recent C libraries declare rsqrt themselves, and glibc keeps __expf and the like for its own use.
#define rsqrt emulator_rsqrt
#define rsqrtf emulator_rsqrtf
#define __expf expf
#define __logf logf
#define __log2f log2f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float rsqrt(float x) { return rsqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }

inline float __fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return min(max(x, 0.0F), 1.0F); }
inline float __frsqrt_rn(float x) { return static_cast<float>(rsqrt(static_cast<double>(x))); }
inline float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
inline double __fma_rn(double x, double y, double z) { return fma(x, y, z); }

#define EMULATOR_ROUNDED(f, T)                       \
  inline T __##f##add_rn(T x, T y) { return x + y; } \
  inline T __##f##sub_rn(T x, T y) { return x - y; } \
  inline T __##f##mul_rn(T x, T y) { return x * y; } \
  inline T __##f##div_rn(T x, T y) { return x / y; } \
  inline T __##f##rcp_rn(T x) { return 1 / x; }      \
  inline T __##f##sqrt_rn(T x) { return sqrt(x); }
EMULATOR_ROUNDED(f, float)
EMULATOR_ROUNDED(d, double)
#undef EMULATOR_ROUNDED

#define EMULATOR_SAME_BITS(name, To, From)    \
  inline To name(From from) {                 \
    To to;                                    \
    __builtin_memcpy(&to, &from, sizeof(To)); \
    return to;                                \
  }
EMULATOR_SAME_BITS(__float_as_int, int, float)
EMULATOR_SAME_BITS(__float_as_uint, unsigned, float)
EMULATOR_SAME_BITS(__int_as_float, float, int)
EMULATOR_SAME_BITS(__uint_as_float, float, unsigned)
EMULATOR_SAME_BITS(__double_as_longlong, long long, double)
EMULATOR_SAME_BITS(__longlong_as_double, double, long long)
#undef EMULATOR_SAME_BITS

inline int __float2int_rn(float x) { return static_cast<int>(rintf(x)); }
inline int __float2int_rz(float x) { return static_cast<int>(x); }
inline float __int2float_rn(int x) { return static_cast<float>(x); }
inline float __double2float_rn(double x) { return static_cast<float>(x); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __mulhi(int x, int y) { return static_cast<int>(static_cast<long long>(x) * y >> 32); }
inline unsigned __umulhi(unsigned x, unsigned y) { return static_cast<unsigned long long>(x) * y >> 32; }

inline unsigned __brev(unsigned x) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 32; ++bit) reversed |= (x >> bit & 1) << (31 - bit);
  return reversed;
}
