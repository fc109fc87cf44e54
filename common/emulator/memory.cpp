// Device memory. It is host memory at addresses of its own, so a pointer shows which side it belongs to.
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <set>

#include "emulator/pages.h"
#include "emulator/runtime.h"

namespace emulator {
namespace {

// Allocations lie far apart, and an address is never used twice: an access that is far out of bounds, or
// comes after cudaFree, crashes instead of landing in another array.
constexpr size_t gap = size_t{64} << 20;
size_t next_address = size_t{0x2000} << 32;  // far from where Linux puts the heap, libraries and stacks

// Mapped before and after each allocation. It leaves the start aligned to 256 bytes, as CUDA promises.
constexpr size_t margin = 256;

OUTLIVES_STATICS std::map<const char*, Allocation> allocations;  // by start
OUTLIVES_STATICS std::set<std::string> names;  // kept, since a report may come after the memory is freed
size_t bytes_in_use = 0;
size_t allocations_made = 0;

void unmap(const Allocation& allocation) {
  permit(allocation.start - margin, allocation.bytes + 2 * margin);
  munmap(const_cast<char*>(allocation.start - margin), allocation.bytes + 2 * margin);
  bytes_in_use -= allocation.bytes;
}

cudaError_t release(void* pointer, bool pinned) {
  if (pointer == nullptr) return cudaSuccess;
  const auto found = allocations.find(static_cast<char*>(pointer));
  if (found == allocations.end() || !found->second.mapped ||
      (found->second.kind == Memory::pinned) != pinned) {
    return fail(cudaErrorInvalidValue, format("%p did not come from %s, or is already freed", pointer,
                                              pinned ? "cudaMallocHost" : "cudaMalloc"));
  }
  unmap(found->second);
  allocations.erase(found);
  return cudaSuccess;
}

}  // namespace

size_t total_memory() {
  static const size_t host = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return min(size_t{15} << 30, host / 2);
}

cudaError_t allocate(void** pointer, size_t bytes, Memory kind) {
  *pointer = nullptr;
  if (bytes == 0) return cudaSuccess;
  void* mapping = MAP_FAILED;
  if (bytes <= total_memory() - bytes_in_use) {
    mapping = mmap(reinterpret_cast<void*>(next_address), bytes + 2 * margin, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  }
  if (mapping == MAP_FAILED) {
    return fail(cudaErrorMemoryAllocation,
                format("%zu bytes asked for, with %zu of %zu in use", bytes, bytes_in_use, total_memory()));
  }
  next_address += (bytes / gap + 2) * gap;
  bytes_in_use += bytes;

  char* start = static_cast<char*>(mapping) + margin;
  madvise(mapping, bytes, MADV_HUGEPAGE);       // far fewer page faults
  memset(mapping, poison, bytes + 2 * margin);  // so that relying on fresh memory being 0 shows
  forbid(mapping, margin);
  forbid(start + bytes, margin);
  allocations[start] = {start, bytes, kind, true};
  if (observer != nullptr) name_memory(start, format("#%zu", ++allocations_made).c_str());
  *pointer = start;
  return cudaSuccess;
}

void* symbol_address(const void* symbol, size_t bytes) {
  const char* start = static_cast<const char*>(symbol);
  allocations[start] = {start, bytes, Memory::device, false};
  return const_cast<char*>(start);
}

void name_memory(const void* pointer, const char* name) {
  if (const Allocation* allocation = allocation_near(pointer)) {
    allocations[allocation->start].name = names.insert(name).first->c_str();
  }
}

const Allocation* allocation_near(const volatile void* address) {
  const char* byte = static_cast<const char*>(const_cast<const void*>(address));
  const auto reach = [](const Allocation& a) { return a.mapped ? gap / 2 : 0; };
  const auto after = allocations.upper_bound(byte);
  if (after != allocations.begin()) {
    const Allocation& a = std::prev(after)->second;
    if (static_cast<size_t>(byte - a.start) < a.bytes + reach(a)) return &a;
  }
  const bool just_before =
      after != allocations.end() && static_cast<size_t>(after->first - byte) <= reach(after->second);
  return just_before ? &after->second : nullptr;
}

}  // namespace emulator

cudaError_t cudaFree(void* pointer) { return emulator::release(pointer, false); }
cudaError_t cudaFreeHost(void* pointer) { return emulator::release(pointer, true); }

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *total = emulator::total_memory();
  *free = *total - emulator::bytes_in_use;
  return cudaSuccess;
}

cudaError_t cudaDeviceReset() {
  for (const auto& [start, allocation] : emulator::allocations) {
    if (allocation.mapped) emulator::unmap(allocation);
  }
  emulator::allocations.clear();
  cudaGetLastError();
  return cudaSuccess;
}
