// A few values that a thread keeps in registers and moves together, like CUDA's float4 but of any type and
// length. One instruction can load or store up to 16 bytes, if the address is a multiple of their size.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "harness/rung.h"

// How many values the widest load moves: 4 floats, or 2 doubles.
constexpr int vec_size = 16 / sizeof(real);

// Index it only with constants (as in an unrolled loop), or it moves from registers to memory.
template <class T = real, int n = 16 / sizeof(T)>
struct alignas(n * sizeof(T) % 16 == 0  ? 16
               : n * sizeof(T) % 8 == 0 ? 8
                                        : alignof(T)) Vec {
  static constexpr int size = n;
  T at[n];

  __host__ __device__ __forceinline__ T& operator[](int e) { return at[e]; }
  __host__ __device__ __forceinline__ const T& operator[](int e) const { return at[e]; }

  __device__ __forceinline__ void operator+=(const Vec& other) {
#pragma unroll
    for (int e = 0; e < n; ++e) at[e] += other[e];
  }

  __device__ __forceinline__ void add_scaled(T factor, const Vec& other) {
#pragma unroll
    for (int e = 0; e < n; ++e) at[e] += factor * other[e];
  }

  __device__ __forceinline__ T dot(const Vec& other) const {
    T sum = 0;
#pragma unroll
    for (int e = 0; e < n; ++e) sum += at[e] * other[e];
    return sum;
  }
};

// What a load or a store of global memory may promise.
enum class Hint {
  none,
  read_only,  // __ldg: the kernel never writes these values, so the load may move ahead of stores
  streaming,  // __ldcs and __stcs: they will not be needed again, so the caches may keep other things
};

// The built-in type that carries a hinted Vec, which must have one value or 16 bytes.
template <class T, int n>
using BuiltInVec = std::conditional_t<n == 1, T, std::conditional_t<sizeof(T) == 4, float4, double2>>;

// Whether n values from any multiple of n, in any row of this matrix, are aligned for load_vec and store_vec.
template <int n = vec_size, class T>
__host__ __device__ bool rows_are_aligned(const T* matrix, int row_stride) {
  return (reinterpret_cast<uintptr_t>(matrix) | row_stride * sizeof(T)) % alignof(Vec<T, n>) == 0;
}

// n neighbouring values, from an aligned address in global or shared memory.
template <int n = vec_size, Hint hint = Hint::none, class T>
__device__ __forceinline__ Vec<T, n> load_vec(const T* from) {
  if constexpr (hint == Hint::none) {
    return *reinterpret_cast<const Vec<T, n>*>(from);
  } else {
    const auto* const address = reinterpret_cast<const BuiltInVec<T, n>*>(from);
    const auto loaded = hint == Hint::streaming ? __ldcs(address) : __ldg(address);
    Vec<T, n> values;
    static_assert(sizeof loaded == sizeof values);
#pragma unroll
    for (int e = 0; e < n; ++e) values[e] = reinterpret_cast<const T*>(&loaded)[e];
    return values;
  }
}

template <Hint hint = Hint::none, class T, int n>
__device__ __forceinline__ void store_vec(T* to, const Vec<T, n>& values) {
  if constexpr (hint == Hint::streaming) {
    BuiltInVec<T, n> stored;
    static_assert(sizeof stored == sizeof values);
    memcpy(&stored, &values, sizeof stored);
    __stcs(reinterpret_cast<BuiltInVec<T, n>*>(to), stored);
  } else {
    *reinterpret_cast<Vec<T, n>*>(to) = values;
  }
}

// For the ragged end of a row, where only `count` of the values exist (maybe none): zeros stand in for the
// rest. It takes one instruction where the row is aligned and the Vec is whole, else one for each value.
template <int n = vec_size, class T>
__device__ __forceinline__ Vec<T, n> load_ragged(const T* from, int count, bool aligned) {
  if (aligned && count >= n) return load_vec<n>(from);
  Vec<T, n> values;
#pragma unroll
  for (int e = 0; e < n; ++e) values[e] = e < count ? from[e] : 0;
  return values;
}

template <class T, int n>
__device__ __forceinline__ void store_ragged(T* to, const Vec<T, n>& values, int count, bool aligned) {
  if (aligned && count >= n) return store_vec(to, values);
#pragma unroll
  for (int e = 0; e < n; ++e) {
    if (e < count) to[e] = values[e];
  }
}

// In the striped arrangement, `threads` neighbours take turns along a row, `width` values each, so that every
// access is coalesced. This shows which of 3 threads holds each value, when each holds 4:
//
//   width 4   0000 1111 2222     if the rows are aligned
//   width 1   012 012 012 012    any row
//
// The pointer is to this thread's first value, and the row has `left` values from there on (maybe none).
template <int width, Hint hint = Hint::none, class T, int n>
__device__ __forceinline__ void load_striped(Vec<T, n>& values, const T* from, int left, int threads) {
  values = {};
#pragma unroll
  for (int k = 0; k < n; k += width) {
    if (k * threads >= left) continue;
    const Vec<T, width> part = load_vec<width, hint>(from + k * threads);
#pragma unroll
    for (int e = 0; e < width; ++e) values[k + e] = part[e];
  }
}

template <int width, Hint hint = Hint::none, class T, int n>
__device__ __forceinline__ void store_striped(T* to, const Vec<T, n>& values, int left, int threads) {
#pragma unroll
  for (int k = 0; k < n; k += width) {
    Vec<T, width> part;
#pragma unroll
    for (int e = 0; e < width; ++e) part[e] = values[k + e];
    if (k * threads < left) store_vec<hint>(to + k * threads, part);
  }
}
