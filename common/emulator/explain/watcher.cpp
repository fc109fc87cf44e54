#include "emulator/explain/watcher.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace explain {

using emulator::format;

static unsigned thread_number() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

// A program without ranges gets its report at exit, and may never have looked at the errors of its launches.
Watcher::~Watcher() {
  const bool faulty =
      std::any_of(kernels_.begin(), kernels_.end(), [](auto& k) { return !k.findings.empty(); });
  range_closed();
  if (faulty) _Exit(1);
}

void Watcher::range_opened(const char* name) {
  range_closed();
  title_ = name;
}

void Watcher::range_closed() {
  is_watching = false;
  if (!kernels_.empty()) print_report(title_, kernels_, places_);
  kernels_.clear();
}

void Watcher::launch_began(const emulator::Launch& launch) {
  const auto known = std::find_if(kernels_.begin(), kernels_.end(), [&](const KernelRecord& kernel) {
    const emulator::Launch& other = kernel.first_launch;
    return other.kernel == launch.kernel && strcmp(other.name, launch.name) == 0;
  });
  kernel_ = known != kernels_.end() ? &*known : &kernels_.emplace_back(KernelRecord{launch, 0, {}, {}});
  ++kernel_->launches;
}

emulator::Fault Watcher::launch_ended() {
  if (findings_.empty()) return {};
  const Flaw flaw = findings_.begin()->first.flaw;
  kernel_->findings.merge(std::exchange(findings_, {}));
  return {cudaErrorLaunchFailure, format("%s; the report names the lines", name_of(flaw))};
}

void Watcher::block_began() {
  std::fill_n(call_of_, blockDim.x * blockDim.y * blockDim.z, outside);
  hazards_.begin_block();
  is_watching = true;
}

void Watcher::block_ended() {
  is_watching = false;
  barrier_passed();
}

void Watcher::barrier_passed() {
  const bool was_watching = std::exchange(is_watching, false);
  trace_.replay(places_, kernel_->traffic);
  hazards_.pass_barrier();
  is_watching = was_watching;
}

// A warp runs on to the barrier before the next one starts, so one trace is enough.
unsigned Watcher::follow_thread() {
  const unsigned thread = thread_number();
  if (std::exchange(traced_warp_, thread / warpSize) != thread / warpSize)
    trace_.replay(places_, kernel_->traffic);
  return thread;
}

void Watcher::enter_function(const void* code) {
  Place& call = call_of_[thread_number()];
  call = places_.at(call, code);
}

void Watcher::leave_function() {
  Place& call = call_of_[thread_number()];
  call = places_.call_of(call);
}

void Watcher::step(const void* code) {
  const unsigned thread = follow_thread();
  trace_.add_step(thread % warpSize, places_.at(call_of_[thread], code));
}

// Local variables, arguments, and __device__ and __constant__ variables all live there.
bool Watcher::is_host_memory(const void* address) {
  static const uintptr_t page_bytes = sysconf(_SC_PAGESIZE);
  const char* page = static_cast<const char*>(address) - reinterpret_cast<uintptr_t>(address) % page_bytes;
  if (host_pages_.count(page) != 0) return true;
  return msync(const_cast<char*>(page), page_bytes, MS_ASYNC) == 0 && host_pages_.insert(page).second;
}

void Watcher::access(const void* code, Access access) {
  const emulator::SharedVariable* variable = hazards_.variable_near(access.address);
  const emulator::Allocation* allocation = variable ? nullptr : emulator::allocation_near(access.address);
  if (allocation != nullptr && !allocation->mapped) return;
  if (variable == nullptr && allocation == nullptr && is_host_memory(access.address)) return;

  const unsigned thread = follow_thread();
  access.place = places_.at(call_of_[thread], code);
  if (variable != nullptr) {
    access.space = Space::shared;
    access.array = variable->name;
    check_bounds(thread, access, variable->start, variable->bytes);
    hazards_.check(thread, access);
  } else if (allocation != nullptr) {
    access.space = Space::global;
    access.array = allocation->name;
    check_bounds(thread, access, allocation->start, allocation->bytes);
  } else {
    stop(access.place, format("%p is far from every array", access.address),
         deed_text(thread, access.action));
  }
  trace_.add_access(thread % warpSize, access);
}

void Watcher::check_bounds(unsigned thread, const Access& access, const void* start, size_t bytes) {
  const ptrdiff_t offset = static_cast<const char*>(access.address) - static_cast<const char*>(start);
  if (offset >= 0 && offset + access.bytes <= bytes) return;
  const std::string array = *access.array != '\0' ? format("`%s`", access.array) : "an array";
  stop(access.place,
       format("%zu bytes at byte %td of %s in %s memory, which has %zu bytes", access.bytes, offset,
              array.c_str(), access.space == Space::global ? "global" : "shared", bytes),
       deed_text(thread, access.action));
}

void Watcher::index_out_of_bounds(const void* code, long index, const char* array_type) {
  stop(places_.at(call_of_[thread_number()], code), format("index %ld into an array %s", index, array_type),
       "thread " + emulator::to_text(threadIdx));
}

// The access must not happen, so the kernel ends here.
void Watcher::stop(Place place, const std::string& headline, const std::string& deed) {
  findings_[{Flaw::out_of_bounds, outside, place}] = {headline + ", in block " + emulator::to_text(blockIdx),
                                                      "", deed};
  emulator::fault(cudaErrorIllegalAddress, [&] { return "out of bounds; the report names the line"; });
}

}  // namespace explain
