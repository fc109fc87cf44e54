#include "runtime.h"

#include <set>

#include "arguments.h"
#include "clock.h"
#include "host_memory.h"

// A call that needs more care than its types give it is defined here, and hides CUDA's own from the list.
namespace served {
namespace {

// The clock waits for this device alone.
cudaError_t cudaSetDevice(int device) {
  return device == 0 || emulated() ? ::cudaSetDevice(device) : cudaErrorInvalidDevice;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  ++gpu_clock.open_captures;
  return ::cudaStreamBeginCapture(stream, mode);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  --gpu_clock.open_captures;
  return ::cudaStreamEndCapture(stream, graph);
}

// ---- Memory

cudaError_t shared_if(cudaError_t error, void** pointer, size_t bytes) {
  if (error == cudaSuccess && bytes > 0) share_with_runner(*pointer, bytes);
  return error;
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return shared_if(::cudaMallocManaged(pointer, bytes, flags), pointer, bytes);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return shared_if(::cudaHostAlloc(pointer, bytes, flags), pointer, bytes);
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return shared_if(::cudaMallocHost(pointer, bytes), pointer, bytes);
}

cudaError_t cudaFree(void* pointer) { return ::cudaFree(stop_sharing(pointer)); }
cudaError_t cudaFreeHost(void* pointer) { return ::cudaFreeHost(stop_sharing(pointer)); }
cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return ::cudaFreeAsync(stop_sharing(pointer), stream);
}

// The const void* of these is an address. Their other parameters differ between versions of CUDA.
template <auto function>
struct OnAddress;

template <class... Rest, cudaError_t (*function)(const void*, Rest...)>
struct OnAddress<function> {
  static cudaError_t call(void* address, Rest... rest) { return function(address, rest...); }
};

constexpr auto cudaMemPrefetchAsync = OnAddress<::cudaMemPrefetchAsync>::call;
constexpr auto cudaMemAdvise = OnAddress<::cudaMemAdvise>::call;

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, void* address) {
  return ::cudaPointerGetAttributes(attributes, address);
}

// ---- Copies

cudaError_t cudaMemcpy(void* to, void* from, size_t bytes, cudaMemcpyKind kind) {
  Copy copy({to}, {from}, bytes, 1, kind);
  return copy.finish(::cudaMemcpy(copy.to(), copy.from(), bytes, copy.kind()));
}

cudaError_t cudaMemcpyAsync(void* to, void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  Copy copy({to}, {from}, bytes, 1, kind, stream);
  return copy.finish(::cudaMemcpyAsync(copy.to(), copy.from(), bytes, copy.kind(), stream));
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, void* from, size_t from_pitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  Copy copy({to, to_pitch}, {from, from_pitch}, width, height, kind);
  return copy.finish(
      ::cudaMemcpy2D(copy.to(), to_pitch, copy.from(), from_pitch, width, height, copy.kind()));
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  Copy copy({to, to_pitch}, {from, from_pitch}, width, height, kind, stream);
  return copy.finish(
      ::cudaMemcpy2DAsync(copy.to(), to_pitch, copy.from(), from_pitch, width, height, copy.kind(), stream));
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  Copy copy(Copy::variable, {from}, bytes, 1, kind);
  return copy.finish(::cudaMemcpyToSymbol(symbol, copy.from(), bytes, offset, copy.kind()));
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  Copy copy(Copy::variable, {from}, bytes, 1, kind, stream);
  return copy.finish(::cudaMemcpyToSymbolAsync(symbol, copy.from(), bytes, offset, copy.kind(), stream));
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  Copy copy({to}, Copy::variable, bytes, 1, kind);
  return copy.finish(::cudaMemcpyFromSymbol(copy.to(), symbol, bytes, offset, copy.kind()));
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  Copy copy({to}, Copy::variable, bytes, 1, kind, stream);
  return copy.finish(::cudaMemcpyFromSymbolAsync(copy.to(), symbol, bytes, offset, copy.kind(), stream));
}

// ---- Handles

template <class Handle, cudaError_t (*destroy)(Handle)>
cudaError_t forget_and(Handle handle) {
  return destroy(Handles<Handle>::forget(handle));
}

constexpr auto cudaStreamDestroy = forget_and<cudaStream_t, ::cudaStreamDestroy>;
constexpr auto cudaEventDestroy = forget_and<cudaEvent_t, ::cudaEventDestroy>;
constexpr auto cudaGraphDestroy = forget_and<cudaGraph_t, ::cudaGraphDestroy>;
constexpr auto cudaGraphExecDestroy = forget_and<cudaGraphExec_t, ::cudaGraphExecDestroy>;

std::set<cudaTextureObject_t> textures;

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  // The other kinds hold the handle of a CUDA array, which the runner cannot have.
  if (resource && resource->resType != cudaResourceTypeLinear && resource->resType != cudaResourceTypePitch2D)
    throw std::runtime_error("its texture is neither of linear nor of pitched memory");
  const cudaError_t error = ::cudaCreateTextureObject(texture, resource, sampling, view);
  if (error == cudaSuccess) textures.insert(*texture);
  return error;
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return textures.erase(texture) != 0 || emulated() ? ::cudaDestroyTextureObject(texture) : cudaSuccess;
}

void dispatch(Call which, Message& call, Message& result) {
  switch (which) {
#define X(name) \
  case Call::name: return call_with_arguments(name, call, result);
    FORWARDED_CALLS(X)
    default: Message::refuse();
  }
}

}  // namespace
}  // namespace served

void call_runtime(Call which, Message& call, Message& result) { served::dispatch(which, call, result); }
