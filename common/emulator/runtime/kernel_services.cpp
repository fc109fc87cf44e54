#include "emulator/runtime/kernel_services.h"

#include <cstdio>
#include <mutex>
#include <set>

#include "emulator/machine.h"
#include "emulator/memory/host_faults.h"
#include "emulator/runtime/device.h"
#include "emulator/runtime/errors.h"

namespace emulator {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr bool sanitized = true;
#else
constexpr bool sanitized = false;
#endif

struct Services {
  static constexpr size_t most_output = size_t{16} << 20;
  std::mutex mutex;
  std::string output;
  std::set<uint64_t> overrun;  // allocations that have had their warning
  std::set<std::string> names;
};

Services& services() { return runtime::the<Services>(); }

void write_output() {
  fwrite(services().output.data(), 1, services().output.size(), stdout);
  services().output.clear();
}

}  // namespace

void runtime::flush_kernel_output() {
  const std::lock_guard lock(services().mutex);
  write_output();
  if (auto* observer = events::observer()) observer->printf_flushed();
}

void runtime::report_lost_output() {
  const std::lock_guard lock(services().mutex);
  if (services().output.empty()) return;
  warn(
      "what a kernel printed is lost, as on a GPU: the program ended without waiting for it. Call "
      "cudaDeviceSynchronize() after the launch");
}

Region find_region(uint64_t address) {
  const auto a = memory::find(address);
  if (!a) return {};
  if (events::observer() && a->host_may_touch()) memory::note_use(*a, a->address, a->bytes, true);
  const bool is_constant = a->kind == memory::Kind::variable && a->flags == Variable::constant;
  if (a->holds(address)) return {a->address, a->address + a->bytes, a->storage, is_constant};
  if (events::observer() || sanitized) return {};

  // A GPU does not notice an access just outside an array, so it goes to the margin.
  const std::lock_guard lock(services().mutex);
  if (services().overrun.insert(a->address).second && services().overrun.size() <= 3) {
    runtime::warn("a kernel reaches " + memory::describe(address) +
                  ". A GPU may not notice. `make explain` names the line and the thread");
  }
  return {a->address - a->margin, a->address + a->bytes + a->margin, a->storage - a->margin, is_constant};
}

std::string describe_address(uint64_t address) { return memory::describe(address); }

uint64_t allocate_variable(const Variable& variable) {
  const std::lock_guard lock(services().mutex);
  const auto kind = variable.kind == Variable::managed ? memory::Kind::managed : memory::Kind::variable;
  const char* name = services().names.insert(variable.name).first->c_str();
  const uint64_t address = memory::allocate(kind, variable.bytes ? variable.bytes : 1, name, variable.kind);
  if (address == 0) throw Fault{Fault::launch_failure, "there is no room for the variable " + variable.name};
  return address;
}

void device_print(std::string_view text) {
  const std::lock_guard lock(services().mutex);
  services().output += text;
  if (services().output.size() > Services::most_output) write_output();
}

uint64_t device_malloc(size_t bytes) {
  const std::lock_guard lock(services().mutex);
  const size_t limit = runtime::limit(cudaLimitMallocHeapSize);
  if (bytes > limit || memory::heap_bytes_in_use() > limit - bytes) return 0;
  return memory::allocate(memory::Kind::heap, bytes ? bytes : 1);
}

bool device_free(uint64_t address) {
  const auto block = memory::find(address);
  if (!block || block->kind != memory::Kind::heap || block->address != address) return address == 0;
  memory::release(address);
  return true;
}

}  // namespace emulator
