// How the blocks of one launch wait for each other: one writes a word of global memory, and the other polls
// it. Usually the word is a counter:
//
//   producer                             consumer
//   stores its results                   one thread: wait_for(counter, 1)
//   __syncthreads()                      __syncthreads()
//   one thread: arrive(counter)          loads the results
//
// A block may wait only for a block that is sure to be running, or the two could wait for ever. There are two
// ways to be sure: take_ticket, and launch_cooperative.
#pragma once

#include <climits>

#include "device/vec.h"

// The one waiting loop. `look` must load as `volatile`, which goes past the SM's own L1 cache.
template <class Ready, class Look>
__device__ __forceinline__ void poll_until(Ready is_ready, Look look) {
  while (!is_ready()) look();
}

// Adds one to a counter. The fence makes this a release: whoever sees the new count also sees what this
// thread stored before, and what its block stored before their last barrier.
__device__ __forceinline__ void arrive(unsigned* counter) {
  __threadfence();
  atomicAdd(counter, 1);
}

// Polls until the counter has reached `count`, even if it wraps. The fence makes this an acquire: no later
// load can be answered with an older value.
__device__ __forceinline__ void wait_for(const volatile unsigned* counter, unsigned count) {
  unsigned seen = *counter;
  poll_until([&] { return static_cast<int>(seen - count) >= 0; }, [&] { seen = *counter; });
  __threadfence();
}

__device__ __forceinline__ bool is_first_thread() { return (threadIdx.x | threadIdx.y | threadIdx.z) == 0; }

// The same for a whole block, all of whose threads must call them. Together they make a grid barrier: every
// block arrives, and then waits for the count to reach gridDim.x times the number of barriers so far.
__device__ __forceinline__ void block_arrive(unsigned* counter) {
  __syncthreads();
  if (is_first_thread()) arrive(counter);
}

__device__ __forceinline__ void block_wait_for(const unsigned* counter, unsigned count) {
  if (is_first_thread()) wait_for(counter, count);
  __syncthreads();
}

// A counter costs two fences and a second trip to the L2 cache. Where that is too slow, the word carries the
// result itself. Memory starts as all ones, and a word has come when its upper 32 bits are below a bound.
constexpr unsigned sentinel = 0xffffffff;

__device__ __forceinline__ unsigned upper_bits(float word) { return __float_as_uint(word); }
__device__ __forceinline__ unsigned upper_bits(double word) { return __double2hiint(word); }

// A thread's share of such words: `count` loads, each of one double or of 16 bytes.
template <class T, int count, int width = Vec<T>::size>
struct Incoming {
  Vec<T, width> words[count];

  // Starts the loads, `stride` words apart, and does not wait. Zeros stand in for those from `end` on.
  __device__ __forceinline__ void look(const T* first, int stride, int end = INT_MAX) {
#pragma unroll
    for (int k = 0; k < count; ++k) {
      Vec<T, width>& w = words[k] = {};
      const T* const place = first + k * stride;
      if (k * stride >= end) continue;
      // C++ would split a volatile load of 16 bytes into one for each word.
      if constexpr (width == 1) w[0] = *static_cast<const volatile T*>(place);
      if constexpr (width == 2)
        asm volatile("ld.volatile.global.v2.f64 {%0, %1}, [%2];" : "=d"(w[0]), "=d"(w[1]) : "l"(place));
      if constexpr (width == 4) {
        asm volatile("ld.volatile.global.v4.f32 {%0, %1, %2, %3}, [%4];"
                     : "=f"(w[0]), "=f"(w[1]), "=f"(w[2]), "=f"(w[3])
                     : "l"(place));
      }
    }
  }

  __device__ __forceinline__ bool has_come(unsigned bound = sentinel) const {
    unsigned highest = 0;
#pragma unroll
    for (int e = 0; e < count * width; ++e) highest = max(highest, upper_bits(words[e / width][e % width]));
    return highest < bound;
  }
};

// Blocks start in no promised order, so blockIdx does not say who is running. A ticket does: whoever holds a
// lower one has started. Every thread must call this, with a barrier between any two calls.
__device__ __forceinline__ unsigned take_ticket(unsigned* tickets_taken) {
  __shared__ unsigned ticket;
  if (is_first_thread()) ticket = atomicAdd(tickets_taken, 1);
  __syncthreads();
  return ticket;
}

inline bool can_launch_cooperative() { return device_attribute(cudaDevAttrCooperativeLaunch) != 0; }

// kernel<<<grid, block, shared_bytes>>>(arguments...), with all its blocks on the GPU at once. The launch
// fails if there are more than Setup::resident_blocks.
template <class... Parameters, class... Arguments>
void launch_cooperative(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes,
                        const Arguments&... arguments) {
  cudaLaunchAttribute cooperative{};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t config{grid, block, shared_bytes, nullptr, &cooperative, 1};
  CUDA_CHECK(cudaLaunchKernelEx(&config, kernel, arguments...));
}
