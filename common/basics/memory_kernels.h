// Reading and copying at the full speed of the memory: 16 bytes a thread, neighbours side by side.
#pragma once

#include <cstddef>

#include "check.h"

template <int loads_per_thread>
__global__ void read_kernel(float4* data, size_t count) {
  const size_t first = size_t{blockIdx.x} * blockDim.x * loads_per_thread + threadIdx.x;
  float sum = 0;
#pragma unroll
  for (size_t k = 0; k < loads_per_thread; ++k) {
    const size_t i = first + k * blockDim.x;
    const float4 v = data[i < count ? i : 0];  // no branch, so all the loads are under way at once
    sum += v.x + v.y + v.z + v.w;
  }
  // Never true of zeros, but the compiler cannot know, so it has to keep the loads.
  if (sum != 0) data[0].x = sum;
}

template <class T>
__global__ void copy_kernel(T* to, const T* from, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) to[i] = from[i];
}

inline unsigned blocks_covering(size_t count, size_t per_block) {
  return static_cast<unsigned>((count + per_block - 1) / per_block);
}

inline void launch_read(float4* zeros, size_t count) {
  read_kernel<4><<<blocks_covering(count, size_t{4} * 256), 256>>>(zeros, count);
  CUDA_CHECK(cudaGetLastError());
}

inline void launch_copy(float4* to, const float4* from, size_t count) {
  copy_kernel<float4><<<blocks_covering(count, 256), 256>>>(to, from, count);
  CUDA_CHECK(cudaGetLastError());
}
