// The shared memory of the running block. Each variable starts as NaN, between margins that must stay so.
#include <algorithm>
#include <vector>

#include "emulator/pages.h"
#include "emulator/runtime.h"

namespace emulator {
namespace {

constexpr size_t margin = 512;

struct SharedMemory {
  bool block_is_running = false;
  size_t dynamic_bytes = 0, static_bytes = 0, limit = 0;
  std::vector<SharedVariable> in_use;
  std::vector<SharedVariable> at_file_scope;  // no thread passes these, so they are always in use
};

thread_local SharedMemory shared;

// A variable's description is kept at the start of its mapping.
const SharedVariable& variable_at(const volatile void* start) {
  return *reinterpret_cast<const SharedVariable*>(reinterpret_cast<uintptr_t>(start) - shared_reach);
}

void use(const SharedVariable& variable) {
  memset(variable.start - margin, poison, margin + variable.bytes + margin);
  forbid(variable.start - margin, margin);
  forbid(variable.start + variable.bytes, margin);
  shared.in_use.push_back(variable);
  if (observer != nullptr) observer->shared_declared(variable);
}

bool is_untouched(const unsigned char* band) {
  permit(band, margin);
  return band[0] == poison && memcmp(band, band + 1, margin - 1) == 0;
}

}  // namespace

void* place_shared_bytes(size_t bytes, const char* name) {
  char* pages = map_pages(shared_reach + bytes + shared_reach);
  return (new (pages) SharedVariable{name, reinterpret_cast<unsigned char*>(pages + shared_reach), bytes})
      ->start;
}

void* DynamicShared::address() {
  thread_local void* const start = place_shared_bytes(max_shared_bytes, "extern __shared__");
  return start;
}

void open_shared_memory(size_t dynamic_bytes, size_t limit) {
  shared.block_is_running = true;
  shared.dynamic_bytes = dynamic_bytes;
  shared.static_bytes = 0;
  shared.limit = limit;
  SharedVariable dynamic = variable_at(DynamicShared::address());
  dynamic.bytes = dynamic_bytes;
  use(dynamic);
  for (const SharedVariable& variable : shared.at_file_scope) use(variable);
}

bool declare_shared(const volatile void* address) {
  const auto is_it = [&](const SharedVariable& other) { return other.start == address; };
  if (std::any_of(shared.in_use.begin(), shared.in_use.end(), is_it)) return true;
  const SharedVariable& variable = variable_at(address);
  if (!shared.block_is_running) {
    shared.at_file_scope.push_back(variable);
    return true;
  }
  shared.static_bytes += variable.bytes;
  if (shared.static_bytes > default_shared_bytes ||
      shared.static_bytes + shared.dynamic_bytes > shared.limit) {
    fault(cudaErrorInvalidValue, [&] {
      return format(
          "with `%s`, a block has %zu bytes of static and %zu of dynamic shared memory; the limits are "
          "%zu static and %zu in all",
          variable.name, shared.static_bytes, shared.dynamic_bytes, default_shared_bytes, shared.limit);
    });
  }
  use(variable);
  return true;
}

Fault close_shared_memory() {
  Fault fault;
  for (const SharedVariable& variable : shared.in_use) {
    const bool before = !is_untouched(variable.start - margin);
    const bool after = !is_untouched(variable.start + variable.bytes);
    if (!before && !after) continue;
    fault = {cudaErrorIllegalAddress,
             format("block %s wrote %s the %zu bytes of `%s` in shared memory; make explain names the line",
                    to_text(blockIdx).c_str(), before ? "before" : "past", variable.bytes, variable.name)};
  }
  shared.in_use.clear();
  shared.block_is_running = false;
  return fault;
}

}  // namespace emulator
