// CUDA's keywords, built-in variables and block-wide barriers.
#pragma once

#include <stddef.h>

#include "vectors.h"

#define __host__
#define __device__
#define __global__
#define __constant__
#define __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume(condition) static_cast<void>(0)

// Marks for translate.sed. Since macros leave strings alone, it cannot mistake a string for one of these.
#define __shared__ __emulator_shared__
#define __launch_bounds__(...) __emulator_bounds__ __VA_ARGS__ @

// Of the running thread. Unlike thread_local, __thread needs no check at each use.
extern __thread uint3 threadIdx, blockIdx;
extern __thread dim3 blockDim, gridDim;
constexpr int warpSize = 32;

namespace emulator {

// A place in the source. As a default argument, it is the place of the call.
struct Site {
  const char* file;
  int line;
  static constexpr Site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

// Waits for the whole block, and returns how many of its threads voted yes.
int barrier(bool vote, Site site);

// A CPU thread runs one block at a time, so it needs one copy of each __shared__ variable.
void* place_shared_bytes(size_t bytes, const char* name);

template <class T>
T& place_shared(const char* name) {
  return *static_cast<T*>(place_shared_bytes(sizeof(T), name));
}

// Every thread calls this as it passes a variable's declaration. The first of a block fills it with NaN.
bool declare_shared(const volatile void* address);

// What an `extern __shared__` array points to.
struct DynamicShared {
  static void* address();
  template <class T>
  operator T*() const {
    return static_cast<T*>(address());
  }
};

// Opens every kernel that has __launch_bounds__.
void check_launch_bounds(unsigned max_threads, unsigned min_blocks = 0);

}  // namespace emulator

inline void __syncthreads(emulator::Site site = emulator::Site::here()) { emulator::barrier(false, site); }

inline int __syncthreads_count(int predicate, emulator::Site site = emulator::Site::here()) {
  return emulator::barrier(predicate != 0, site);
}

inline int __syncthreads_or(int predicate, emulator::Site site = emulator::Site::here()) {
  return emulator::barrier(predicate != 0, site) != 0;
}

inline int __syncthreads_and(int predicate, emulator::Site site = emulator::Site::here()) {
  return emulator::barrier(predicate == 0, site) == 0;
}

[[noreturn]] void __trap(emulator::Site site = emulator::Site::here());
void __nanosleep(unsigned nanoseconds);
long long clock64();
