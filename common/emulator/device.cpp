// The emulated device: a T4 with only four SMs, so that small problems already fill it.
#include <algorithm>

#include "emulator/runtime.h"

using namespace emulator;

namespace {

constexpr int sm_count = 4;
constexpr int sm_threads = 1024;
constexpr int sm_blocks = 16;

// Clock rates and the bus width are 0, since nothing here runs at a GPU's speed.
int attribute(cudaDeviceAttr which) {
  // clang-format off
  switch (which) {
    case cudaDevAttrComputeCapabilityMajor: return 7;
    case cudaDevAttrComputeCapabilityMinor: return 5;
    case cudaDevAttrMultiProcessorCount: return sm_count;
    case cudaDevAttrWarpSize: return warpSize;
    case cudaDevAttrMaxThreadsPerBlock: return max_block_threads;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return sm_threads;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return sm_blocks;
    case cudaDevAttrMaxBlockDimX: return max_block.x;
    case cudaDevAttrMaxBlockDimY: return max_block.y;
    case cudaDevAttrMaxBlockDimZ: return max_block.z;
    case cudaDevAttrMaxGridDimX: return max_grid.x;
    case cudaDevAttrMaxGridDimY: return max_grid.y;
    case cudaDevAttrMaxGridDimZ: return max_grid.z;
    case cudaDevAttrMaxSharedMemoryPerBlock: return default_shared_bytes;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return max_shared_bytes;
    case cudaDevAttrTotalConstantMemory:
    case cudaDevAttrMaxRegistersPerBlock:
    case cudaDevAttrMaxRegistersPerMultiprocessor: return 64 * 1024;
    case cudaDevAttrL2CacheSize: return 4 * 1024 * 1024;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: return 32;
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrManagedMemory: return 1;
    default: return 0;
  }
  // clang-format on
}

cudaError_t give(int* result, int value) {
  *result = value;
  return cudaSuccess;
}

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) { return give(count, 1); }
cudaError_t cudaGetDevice(int* device) { return give(device, 0); }
cudaError_t cudaDriverGetVersion(int* version) { return give(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return give(version, CUDART_VERSION); }

cudaError_t cudaSetDevice(int device) {
  return device == 0 ? cudaSuccess : fail(cudaErrorInvalidDevice, "the emulator has only device 0");
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int device) {
  *value = attribute(which);
  return cudaSetDevice(device);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  cudaDeviceProp& p = *properties = {};
  snprintf(p.name, sizeof p.name, "CPU emulator");
  p.major = attribute(cudaDevAttrComputeCapabilityMajor);
  p.minor = attribute(cudaDevAttrComputeCapabilityMinor);
  p.multiProcessorCount = sm_count;
  p.warpSize = warpSize;
  p.totalGlobalMem = p.memPitch = total_memory();
  p.totalConstMem = attribute(cudaDevAttrTotalConstantMemory);
  p.sharedMemPerBlock = default_shared_bytes;
  p.sharedMemPerBlockOptin = p.sharedMemPerMultiprocessor = max_shared_bytes;
  p.regsPerBlock = p.regsPerMultiprocessor = attribute(cudaDevAttrMaxRegistersPerBlock);
  p.l2CacheSize = attribute(cudaDevAttrL2CacheSize);
  p.maxThreadsPerBlock = max_block_threads;
  p.maxThreadsPerMultiProcessor = sm_threads;
  p.maxBlocksPerMultiProcessor = sm_blocks;
  for (int axis = 0; axis < 3; ++axis) {
    p.maxThreadsDim[axis] = attribute(static_cast<cudaDeviceAttr>(cudaDevAttrMaxBlockDimX + axis));
    p.maxGridSize[axis] = attribute(static_cast<cudaDeviceAttr>(cudaDevAttrMaxGridDimX + axis));
  }
  p.canMapHostMemory = p.unifiedAddressing = p.managedMemory = 1;
  return cudaSetDevice(device);
}

// Counts warps and dynamic shared memory. Registers and static shared memory are not known.
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* /*kernel*/, int threads,
                                                          size_t shared_bytes) {
  if (threads < 1) return fail(cudaErrorInvalidValue, "a block needs at least one thread");
  const int by_warps = sm_threads / warpSize / ((threads + warpSize - 1) / warpSize);
  const int by_shared = static_cast<int>(max_shared_bytes / std::max<size_t>(shared_bytes, 1));
  return give(blocks, std::min({sm_blocks, by_warps, by_shared}));
}
