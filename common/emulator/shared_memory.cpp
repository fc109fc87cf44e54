// The shared memory of the running block: how much it has declared, and its dynamic buffer.
#include <algorithm>
#include <vector>

#include "emulator/fibre.h"
#include "emulator/runtime.h"

namespace emulator {
namespace {

constexpr unsigned char poison = 0xff;  // NaN in both precisions
constexpr size_t margin = 1024;         // around the dynamic buffer; after the block it must be untouched

alignas(margin) thread_local unsigned char buffer[margin + max_shared_bytes + margin];
thread_local size_t dynamic_bytes, total_bytes, limit_bytes;
thread_local bool block_is_running;
thread_local std::vector<const void*> declared;

}  // namespace

void* DynamicShared::address() { return buffer + margin; }

void open_shared_memory(size_t dynamic, size_t limit) {
  block_is_running = true;
  dynamic_bytes = total_bytes = dynamic;
  limit_bytes = limit;
  declared.clear();
  memset(buffer, poison, margin + dynamic + margin);
  forbid(buffer, margin);
  forbid(buffer + margin + dynamic, sizeof buffer - margin - dynamic);
  if (observer != nullptr) observer->shared_declared(buffer + margin, dynamic, "extern __shared__");
}

Fault close_shared_memory() {
  block_is_running = false;
  permit(buffer, sizeof buffer);
  const unsigned char* end = buffer + margin + dynamic_bytes;
  if (end[0] == poison && memcmp(end, end + 1, margin - 1) == 0 && memcmp(end, buffer, margin) == 0)
    return {};
  return {cudaErrorIllegalAddress,
          format("block %s wrote outside its %zu bytes of dynamic shared memory, the third value in <<<>>>",
                 to_text(blockIdx).c_str(), dynamic_bytes)};
}

bool declare_shared(const volatile void* address, size_t bytes, const char* name) {
  void* start = const_cast<void*>(address);
  if (!block_is_running || std::find(declared.begin(), declared.end(), start) != declared.end()) return true;
  declared.push_back(start);
  total_bytes += bytes;
  const size_t static_bytes = total_bytes - dynamic_bytes;
  if (total_bytes > limit_bytes || static_bytes > default_shared_bytes) {
    fault(
        cudaErrorInvalidValue,
        format("with `%s`, a block has %zu bytes of static and %zu of dynamic shared memory; the limits are "
               "%zu static and %zu in all",
               name, static_bytes, dynamic_bytes, default_shared_bytes, limit_bytes));
  }
  memset(start, poison, bytes);
  if (observer != nullptr) observer->shared_declared(start, bytes, name);
  return true;
}

}  // namespace emulator
