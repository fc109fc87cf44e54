// Closing the gap between two kernels in a stream. From sm_90 on, a kernel's blocks may take their places
// while the kernel before is still finishing, and wait there. On other GPUs all this is an ordinary launch.
#pragma once

#include "harness/rung.h"

// A kernel launched early must call this before it touches memory that earlier kernels use.
__device__ __forceinline__ void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// The next kernel's blocks may be placed once every block of this one has called this, or has ended.
__device__ __forceinline__ void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// kernel<<<grid, block, shared_bytes, stream>>>(arguments...), launched early.
template <class... Parameters, class... Arguments>
void launch_early(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes,
                  cudaStream_t stream, const Arguments&... arguments) {
#if BUILD_ARCH >= 90
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{grid, block, shared_bytes, stream, &early, 1};
  CUDA_CHECK(cudaLaunchKernelEx(&config, kernel, arguments...));
#else
  kernel<<<grid, block, shared_bytes, stream>>>(arguments...);
#endif
}
