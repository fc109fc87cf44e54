// The limits that shape every launch, and what follows from them.
#pragma once

#include <algorithm>
#include <cstdio>

#include "../common/basics/device.h"
#include "print_row.h"

inline void print_limits(int device) {
  const auto limit = [device](cudaDeviceAttr which) { return device_attribute(which, device); };
  print_row("Total amount of shared memory per block:", "%d bytes",
            limit(cudaDevAttrMaxSharedMemoryPerBlock));
  print_row("Total shared memory per multiprocessor:", "%d bytes",
            limit(cudaDevAttrMaxSharedMemoryPerMultiprocessor));
  print_row("Total number of registers available per block:", "%d", limit(cudaDevAttrMaxRegistersPerBlock));
  print_row("Warp size:", "%d", limit(cudaDevAttrWarpSize));
  print_row("Maximum number of threads per multiprocessor:", "%d",
            limit(cudaDevAttrMaxThreadsPerMultiProcessor));
  print_row("Maximum number of threads per block:", "%d", limit(cudaDevAttrMaxThreadsPerBlock));
  std::printf("  Max dimension size of a thread block (x,y,z): (%d, %d, %d)\n",
              limit(cudaDevAttrMaxBlockDimX), limit(cudaDevAttrMaxBlockDimY), limit(cudaDevAttrMaxBlockDimZ));
  std::printf("  Max dimension size of a grid size    (x,y,z): (%d, %d, %d)\n", limit(cudaDevAttrMaxGridDimX),
              limit(cudaDevAttrMaxGridDimY), limit(cudaDevAttrMaxGridDimZ));
}

inline void explain_limits(int device) {
  const auto limit = [device](cudaDeviceAttr which) { return device_attribute(which, device); };
  const int sms = limit(cudaDevAttrMultiProcessorCount);
  const int sm_threads = limit(cudaDevAttrMaxThreadsPerMultiProcessor);
  const int sm_blocks = limit(cudaDevAttrMaxBlocksPerMultiprocessor);
  const int warp = limit(cudaDevAttrWarpSize);

  std::puts("\n  What the limits mean for a launch");
  print_row("Threads that the GPU holds at once:", "%d = %d multiprocessors (SMs) x %d", sms * sm_threads,
            sms, sm_threads);
  print_row("Blocks that an SM holds at once:", "%d", sm_blocks);
  print_row("Registers per thread with an SM full:", "%d",
            limit(cudaDevAttrMaxRegistersPerMultiprocessor) / sm_threads);
  print_row("Shared memory per block, if a kernel opts in:", "%d bytes",
            limit(cudaDevAttrMaxSharedMemoryPerBlockOptin));

  std::puts("\n    threads per block   warps per block   blocks per SM   share of the SM's threads in use");
  for (const int threads : {1, 32, 100, 256, 768, 1024}) {
    const int warps = (threads + warp - 1) / warp;  // a warp takes its full room even if partly empty
    const int blocks = std::min(sm_blocks, sm_threads / (warps * warp));
    std::printf("    %17d %17d %15d %33.0f%%\n", threads, warps, blocks,
                100.0 * blocks * threads / sm_threads);
  }
}
