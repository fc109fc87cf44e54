// Programmatic dependent launch closes the gap between two kernels in a stream: the second one's blocks take
// their places while the first is still finishing, and wait there. The toolkit's calls for it compile only
// from sm_90 on; with these, older GPUs get an ordinary launch.
#pragma once

#include "harness/rung.h"

// A dependent kernel must call this before it touches memory that earlier kernels use.
__device__ __forceinline__ void griddepcontrol_wait() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

// The next kernel's blocks may be placed once every block of this one has called this, or has ended.
__device__ __forceinline__ void griddepcontrol_launch_dependents() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

// kernel<<<grid, block, shared_bytes, stream>>>(arguments...), as a dependent launch. The blocks form
// clusters of so many neighbours in x, which must be 1 before sm_90.
template <class... Parameters, class... Arguments>
void launch_dependent_in_clusters(unsigned cluster, void (*kernel)(Parameters...), dim3 grid, dim3 block,
                                  size_t shared_bytes, cudaStream_t stream, const Arguments&... arguments) {
  if (BUILD_ARCH < 90) return kernel<<<grid, block, shared_bytes, stream>>>(arguments...);
  cudaLaunchAttribute attributes[2]{};
  attributes[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attributes[0].val.programmaticStreamSerializationAllowed = 1;
  attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim = {cluster, 1, 1};
  const cudaLaunchConfig_t config{grid, block, shared_bytes, stream, attributes, cluster > 1 ? 2U : 1U};
  CUDA_CHECK(cudaLaunchKernelEx(&config, kernel, arguments...));
}

template <class... Parameters, class... Arguments>
void launch_dependent(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes,
                      cudaStream_t stream, const Arguments&... arguments) {
  launch_dependent_in_clusters(1, kernel, grid, block, shared_bytes, stream, arguments...);
}
