// A first kernel, and what happens to a launch that breaks a limit.
#pragma once

#include <cstdio>

#include "../common/basics/device.h"

// __global__ marks a kernel: the CPU launches it, and every thread of the launch runs it on the GPU.
__global__ static void say_hello() {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  printf("    block %u, thread %u: I would take element %u\n", blockIdx.x, threadIdx.x, i);
}

__global__ static void do_nothing() {}

inline void try_block_of(int threads) {
  do_nothing<<<1, threads>>>();
  const cudaError_t error = cudaGetLastError();  // the only way to learn that the kernel never ran
  std::printf("    do_nothing<<<1, %d>>>: %s%s\n", threads, error == cudaSuccess ? "" : "refused, ",
              cudaGetErrorString(error));
  CUDA_CHECK(cudaDeviceSynchronize());
}

inline void try_launches() {
  std::puts("\n  say_hello<<<2, 3>>> is 2 blocks of 3 threads, and the blocks may run in any order");
  say_hello<<<2, 3>>>();
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());  // a launch does not wait for its kernel

  std::puts("\n  The largest block, and one thread more");
  const int most = device_attribute(cudaDevAttrMaxThreadsPerBlock);
  try_block_of(most);
  try_block_of(most + 1);
}
