// Streams, events and graphs. Work runs in the order in which it is issued, which every dependency allows.
#include <nvtx3/nvToolsExt.h>

#include <memory>
#include <vector>

#include "emulator/runtime.h"

using emulator::fail;
using Work = std::vector<std::function<void()>>;

namespace {

struct Capture {
  Work work;
};

int range_depth = 0;

}  // namespace

// The stream that began a capture owns it. It ends for the streams and events that joined when it is freed.
struct CUevent_st {
  std::weak_ptr<Capture> capture;
};

struct CUstream_st {
  std::weak_ptr<Capture> capture;
  std::shared_ptr<Capture> own_capture;
};

struct CUgraph_st {
  Work work;
};

struct CUgraphExec_st {
  Work work;
};

static std::shared_ptr<Capture> capture_of(cudaStream_t stream) {
  return stream != nullptr ? stream->capture.lock() : nullptr;
}

template <class T>
static cudaError_t create(T** handle, T value = {}) {
  *handle = new T(std::move(value));
  return cudaSuccess;
}

template <class T>
static cudaError_t destroy(T* handle) {
  if (handle == nullptr) return fail(cudaErrorInvalidResourceHandle, "a null handle cannot be destroyed");
  delete handle;
  return cudaSuccess;
}

void emulator::enqueue(cudaStream_t stream, std::function<void()> work) {
  if (const auto capture = capture_of(stream)) {
    capture->work.push_back(std::move(work));
  } else {
    work();
  }
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = -5;
  return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return create(stream); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) { return create(stream); }
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned, int) { return create(stream); }
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return destroy(stream); }
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  if (capture_of(stream)) return fail(cudaErrorStreamCaptureUnsupported, "recorded work has not run yet");
  return cudaDeviceSynchronize();
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  if (event->capture.expired()) return cudaSuccess;
  if (stream == nullptr) return fail(cudaErrorStreamCaptureUnsupported, "the default stream cannot join it");
  stream->capture = event->capture;
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned) { return create(event); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return create(event); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy(event); }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaDeviceSynchronize(); }
cudaError_t cudaEventQuery(cudaEvent_t) { return cudaDeviceSynchronize(); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  event->capture = capture_of(stream);
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t, cudaEvent_t) {
  *milliseconds = 0;
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  if (stream == nullptr)
    return fail(cudaErrorStreamCaptureUnsupported, "the default stream cannot be captured");
  if (capture_of(stream)) return fail(cudaErrorIllegalState, "this stream is being captured already");
  stream->capture = stream->own_capture = std::make_shared<Capture>();
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  if (stream == nullptr || !stream->own_capture) {
    return fail(cudaErrorIllegalState, "no capture began in this stream");
  }
  return create(graph, {std::move(std::exchange(stream->own_capture, nullptr)->work)});
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long) {
  return create(executable, {graph->work});
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long) {
  return cudaGraphInstantiate(executable, graph);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  for (const auto& work : executable->work) emulator::enqueue(stream, work);
  return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t, cudaStream_t) { return cudaSuccess; }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return destroy(executable); }
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroy(graph); }

int nvtxRangePushA(const char* name) {
  if (emulator::observer != nullptr) emulator::observer->range_opened(name);
  return range_depth++;
}

int nvtxRangePop() {
  if (range_depth == 0) return -1;
  if (emulator::observer != nullptr) emulator::observer->range_closed();
  return --range_depth;
}
