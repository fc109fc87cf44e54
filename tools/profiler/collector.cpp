// The half of nvprof that runs inside the profiled program. The CUDA driver loads the library named in
// CUDA_INJECTION64_PATH and calls its InitializeInjection. From then on CUPTI, NVIDIA's tracing interface,
// fills buffers with activity records, which go to a file.
#include <cupti.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "record.h"

namespace {

// Plain data only: this code still runs while the program's objects are being destroyed.
std::FILE* trace = nullptr;
pid_t traced_process = 0;

void save(const Record& record) {
  std::ostringstream line;
  line.imbue(std::locale::classic());
  line << record;
  std::fputs(line.str().c_str(), trace);
}

void save_note(Record::Kind kind, const std::string& text) {
  Record note;
  note.kind = kind;
  note.name = text;
  note.id = traced_process;
  save(note);
  std::fflush(trace);
}

bool worked(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return true;
  const char* reason = "an unknown error";
  cuptiGetResultString(result, &reason);
  save_note(Record::warning, std::string("CUPTI cannot trace here: ") + reason + ". See docs/profiling.md.");
  return false;
}

template <class Activity>
Record timed(Record::Kind kind, const std::string& name, const Activity& activity) {
  Record record;
  record.kind = kind;
  record.name = name;
  record.start = activity.start;
  record.end = activity.end;
  record.id = activity.correlationId;
  return record;
}

template <class Activity>
Record on_gpu(Record::Kind kind, const std::string& name, const Activity& activity) {
  Record record = timed(kind, name, activity);
  record.device = activity.deviceId;
  record.context = activity.contextId;
  record.stream = activity.streamId;
  return record;
}

Record kernel_record(const CUpti_ActivityKernel9& kernel) {
  Record record = on_gpu(Record::kernel, kernel.name != nullptr ? kernel.name : "<unnamed>", kernel);
  record.grid = {kernel.gridX, kernel.gridY, kernel.gridZ};
  record.block = {kernel.blockX, kernel.blockY, kernel.blockZ};
  record.registers = kernel.registersPerThread;
  record.static_shared = kernel.staticSharedMemory;
  record.dynamic_shared = kernel.dynamicSharedMemory;
  return record;
}

// Both lists are in the order of CUPTI's enumerations.
const char* memory_name(size_t kind) {
  constexpr std::array names{"-", "Pageable", "Pinned", "Device", "Array", "Managed", "Device", "Managed"};
  return kind < names.size() ? names[kind] : "-";
}

std::string copy_name(size_t kind) {
  constexpr std::array names{"?",    "HtoD", "DtoH", "HtoA", "AtoH", "AtoA",
                             "AtoD", "DtoA", "DtoD", "HtoH", "PtoP"};
  return std::string("[CUDA memcpy ") + names[kind < names.size() ? kind : 0] + "]";
}

template <class Copy>
Record copy_record(const Copy& copy) {
  Record record = on_gpu(Record::memory, copy_name(copy.copyKind), copy);
  record.bytes = copy.bytes;
  record.source = memory_name(copy.srcKind);
  record.destination = memory_name(copy.dstKind);
  return record;
}

Record memset_record(const CUpti_ActivityMemset4& fill) {
  Record record = on_gpu(Record::memory, "[CUDA memset]", fill);
  record.bytes = fill.bytes;
  record.destination = memory_name(fill.memoryKind);
  return record;
}

Record call_record(CUpti_CallbackDomain domain, const CUpti_ActivityAPI& call) {
  const char* name = "<unnamed>";
  cuptiGetCallbackName(domain, call.cbid, &name);
  Record record = timed(Record::call, name, call);
  record.thread = call.threadId;
  return record;
}

void save_marker(const CUpti_ActivityMarker2& marker) {
  if ((marker.flags & (CUPTI_ACTIVITY_FLAG_MARKER_START | CUPTI_ACTIVITY_FLAG_MARKER_END)) == 0) return;
  Record record;
  record.kind =
      (marker.flags & CUPTI_ACTIVITY_FLAG_MARKER_START) != 0 ? Record::range_start : Record::range_end;
  record.name = marker.name != nullptr ? marker.name : "";
  record.start = record.end = marker.timestamp;
  record.id = marker.id;
  record.thread = marker.objectId.pt.threadId;
  save(record);
}

// Newer versions of CUPTI only add fields at the end of a record, so CUDA 12.0's types read them all.
void save_activity(const void* activity) {
  switch (static_cast<const CUpti_Activity*>(activity)->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return save(kernel_record(*static_cast<const CUpti_ActivityKernel9*>(activity)));
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      return save(copy_record(*static_cast<const CUpti_ActivityMemcpy5*>(activity)));
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      return save(copy_record(*static_cast<const CUpti_ActivityMemcpyPtoP4*>(activity)));
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return save(memset_record(*static_cast<const CUpti_ActivityMemset4*>(activity)));
    case CUPTI_ACTIVITY_KIND_RUNTIME:
      return save(call_record(CUPTI_CB_DOMAIN_RUNTIME_API, *static_cast<const CUpti_ActivityAPI*>(activity)));
    case CUPTI_ACTIVITY_KIND_DRIVER:
      return save(call_record(CUPTI_CB_DOMAIN_DRIVER_API, *static_cast<const CUpti_ActivityAPI*>(activity)));
    case CUPTI_ACTIVITY_KIND_MARKER: return save_marker(*static_cast<const CUpti_ActivityMarker2*>(activity));
    default: return;
  }
}

void CUPTIAPI lend_buffer(uint8_t** buffer, size_t* size, size_t* most_records) {
  *size = 1 << 20;
  *buffer = static_cast<uint8_t*>(std::calloc(*size, 1));
  *most_records = 0;  // as many as fit
}

void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t* buffer, size_t /*size*/, size_t used) {
  CUpti_Activity* activity = nullptr;
  while (cuptiActivityGetNextRecord(buffer, used, &activity) == CUPTI_SUCCESS) save_activity(activity);
  std::free(buffer);
  std::fflush(trace);

  size_t dropped = 0;
  cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  if (dropped > 0) save_note(Record::warning, "CUPTI dropped " + std::to_string(dropped) + " records.");
}

void save_everything() {
  if (worked(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED))) save_note(Record::saved, "");
}

// After a kernel has crashed, programs tend to abort or to start afresh, and exit handlers never run.
void watch_for_crash(const CUpti_CallbackData& call) {
  if (call.callbackSite != CUPTI_API_EXIT) return;
  const cudaError_t error = *static_cast<const cudaError_t*>(call.functionReturnValue);
  const bool crashed = error == cudaErrorIllegalAddress || error == cudaErrorLaunchTimeout ||
                       error == cudaErrorAssert ||
                       (error >= cudaErrorHardwareStackError && error <= cudaErrorLaunchFailure);
  static std::atomic<bool> seen{false};
  if (!crashed || seen.exchange(true)) return;
  save_note(Record::warning,
            "A kernel crashed (CUDA error " + std::to_string(error) + "). Try `make sanitize`.");
  save_everything();
}

// A crash also wipes the times that are still on the GPU, so fetch them whenever a range, such as a rung,
// ends. The limit spares programs that mark every small step.
void fetch_finished_work() {
  static std::atomic<uint64_t> fetches{0};
  if (++fetches <= 1000) cuptiActivityFlushAll(0);
}

void CUPTIAPI on_call(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId /*id*/,
                      const void* data) {
  if (domain == CUPTI_CB_DOMAIN_NVTX) fetch_finished_work();
  if (domain == CUPTI_CB_DOMAIN_RUNTIME_API) watch_for_crash(*static_cast<const CUpti_CallbackData*>(data));
}

void at_exit() {
  if (getpid() != traced_process) return;  // a forked child, with copies of its parent's buffers
  // A program may end with kernels still running, which have no times yet. The driver is loaded by now.
  using Synchronize = CUresult (*)();
  const auto synchronize =
      reinterpret_cast<Synchronize>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxSynchronize"));
  cuptiActivityDisable(CUPTI_ACTIVITY_KIND_DRIVER);  // this call is not the program's
  synchronize();
  save_everything();
}

void start_tracing() {
  if (!worked(cuptiActivityRegisterCallbacks(lend_buffer, take_buffer))) return;
  for (const CUpti_ActivityKind kind :
       {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
        CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER,
        CUPTI_ACTIVITY_KIND_MARKER}) {
    if (!worked(cuptiActivityEnable(kind))) return;
  }
  std::atexit(at_exit);

  CUpti_SubscriberHandle subscriber = nullptr;
  if (!worked(cuptiSubscribe(&subscriber, on_call, nullptr))) return;
  worked(cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_NVTX, CUPTI_CBID_NVTX_nvtxRangePop));
  for (const CUpti_CallbackId waiting_call :
       {CUPTI_RUNTIME_TRACE_CBID_cudaDeviceSynchronize_v3020,
        CUPTI_RUNTIME_TRACE_CBID_cudaStreamSynchronize_v3020,
        CUPTI_RUNTIME_TRACE_CBID_cudaEventSynchronize_v3020, CUPTI_RUNTIME_TRACE_CBID_cudaMemcpy_v3020,
        CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020}) {
    worked(cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API, waiting_call));
  }
}

}  // namespace

extern "C" int InitializeInjection() {
  const char* folder = std::getenv(trace_folder_variable);
  if (folder == nullptr || trace != nullptr) return 1;
  std::string path = std::string(folder) + "/XXXXXX";
  trace = fdopen(mkostemp(path.data(), O_CLOEXEC), "w");
  if (trace == nullptr) {
    std::perror("nvprof cannot write its trace");
    return 1;
  }
  traced_process = getpid();
  save_note(Record::process, "");
  start_tracing();
  return 1;
}
