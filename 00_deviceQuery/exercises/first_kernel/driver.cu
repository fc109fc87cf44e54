// The grader's side: tries the launch shape on GPUs that it makes up, and the kernel with a small grid.
#include <stdexcept>
#include <string>

#include "first_kernel.h"

#define main students_main
#include "first_kernel.cu"  // NOLINT(bugprone-suspicious-include)
#undef main

RUNG(FirstKernel p) {
  if (!started) todo();
  for (const int per_sm : {1024, 1536, 2048}) {
    cudaDeviceProp gpu{};
    CUDA_CHECK(cudaGetDeviceProperties(&gpu, 0));
    gpu.multiProcessorCount = 1 + p.n % 140;
    gpu.maxThreadsPerMultiProcessor = per_sm;
    if (blocks_to_fill(gpu) == gpu.multiProcessorCount * (per_sm / threads_per_block)) continue;
    throw std::runtime_error("blocks_to_fill gives " + std::to_string(blocks_to_fill(gpu)) + " for " +
                             std::to_string(gpu.multiProcessorCount) + " SMs of " + std::to_string(per_sm) +
                             " threads");
  }
  add_index<<<3, threads_per_block>>>(p.n, p.x);
}
