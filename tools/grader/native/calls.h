// The calls that the runner can make of the server.
#pragma once

#include <cuda_runtime_api.h>

#include <type_traits>

// Both sides work out from CUDA's own declaration how each of these passes its arguments:
//   a number, or a handle such as a stream   as it is
//   void*, const void*                       as an address, which is not followed
//   any other pointer                        as the one value that it points to, which comes back unless
//   const
// So a call that takes an array, or a struct with a pointer in it, cannot simply be added. server/arguments.h
// says what the server makes of each kind.
// clang-format off
#define FORWARDED_CALLS(X) \
  X(cudaGetLastError) X(cudaPeekAtLastError) X(cudaGetErrorName) X(cudaGetErrorString) \
  X(cudaDriverGetVersion) X(cudaRuntimeGetVersion) X(cudaGetDeviceCount) X(cudaGetDevice) X(cudaSetDevice) \
  X(cudaGetDeviceProperties) X(cudaDeviceGetAttribute) X(cudaDeviceGetLimit) X(cudaDeviceSetLimit) \
  X(cudaDeviceGetCacheConfig) X(cudaDeviceSetCacheConfig) X(cudaGetDeviceFlags) X(cudaSetDeviceFlags) \
  X(cudaDeviceSynchronize) X(cudaMemGetInfo) X(cudaPointerGetAttributes) \
  X(cudaMalloc) X(cudaMallocPitch) X(cudaMallocAsync) X(cudaFree) X(cudaFreeAsync) \
  X(cudaMallocManaged) X(cudaMemPrefetchAsync) X(cudaMemAdvise) X(cudaStreamAttachMemAsync) \
  X(cudaMallocHost) X(cudaHostAlloc) X(cudaHostGetDevicePointer) X(cudaFreeHost) \
  X(cudaMemset) X(cudaMemsetAsync) X(cudaMemset2D) X(cudaMemset2DAsync) \
  X(cudaMemcpy) X(cudaMemcpyAsync) X(cudaMemcpy2D) X(cudaMemcpy2DAsync) \
  X(cudaMemcpyToSymbol) X(cudaMemcpyToSymbolAsync) X(cudaMemcpyFromSymbol) X(cudaMemcpyFromSymbolAsync) \
  X(cudaGetSymbolAddress) X(cudaGetSymbolSize) \
  X(cudaFuncGetAttributes) X(cudaFuncSetAttribute) X(cudaFuncSetCacheConfig) \
  X(cudaOccupancyMaxActiveBlocksPerMultiprocessor) X(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags) \
  X(cudaOccupancyAvailableDynamicSMemPerBlock) \
  X(cudaStreamCreate) X(cudaStreamCreateWithFlags) X(cudaStreamCreateWithPriority) X(cudaStreamDestroy) \
  X(cudaDeviceGetStreamPriorityRange) X(cudaStreamGetPriority) X(cudaStreamGetFlags) X(cudaStreamSetAttribute) \
  X(cudaStreamSynchronize) X(cudaStreamQuery) X(cudaStreamWaitEvent) \
  X(cudaEventCreate) X(cudaEventCreateWithFlags) X(cudaEventDestroy) X(cudaEventRecord) \
  X(cudaEventRecordWithFlags) X(cudaEventSynchronize) X(cudaEventQuery) X(cudaEventElapsedTime) \
  X(cudaStreamBeginCapture) X(cudaStreamIsCapturing) X(cudaStreamEndCapture) X(cudaGraphDestroy) \
  X(cudaGraphInstantiate) X(cudaGraphInstantiateWithFlags) X(cudaGraphUpload) X(cudaGraphLaunch) \
  X(cudaGraphExecDestroy) \
  X(cudaCreateChannelDesc) X(cudaCreateTextureObject) X(cudaDestroyTextureObject)
// clang-format on

// The first value of each message from the runner.
enum class Call : int {
  done,            // with its order: an Ending and a note. The result is the next Order
  scratch,         // Setup::scratch
  touch,           // host code has used an address, to read or to write. The result may lend it the page
  give_back,       // a page that it has written to
  declare_kernel,  // nvcc's code makes these calls before main()
  declare_variable,
  declare_managed,
  end_declarations,
  locate_managed,
  launch,
#define X(name) name,
  FORWARDED_CALLS(X)
#undef X
};

template <class T>
constexpr bool is_handle = std::is_same_v<T, cudaStream_t> || std::is_same_v<T, cudaEvent_t> ||
                           std::is_same_v<T, cudaGraph_t> || std::is_same_v<T, cudaGraphExec_t>;

template <class T>
constexpr bool points_to_value =
    std::is_pointer_v<T> && !is_handle<T> && !std::is_void_v<std::remove_pointer_t<T>>;
