#include "emulator/memory/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "emulator/client.h"
#include "emulator/memory/host_faults.h"
#include "emulator/observer.h"

namespace emulator::memory {
namespace {

// Allocations lie far apart, and addresses come round again only after millions of them, so a wild or stale
// pointer faults instead of landing in another array.
constexpr size_t array_gap = size_t{16} << 20, heap_gap = size_t{64} << 10;
constexpr size_t freed_to_remember = 256;

struct Table {
  std::mutex mutex;
  std::map<uint64_t, Allocation> live;
  Allocation freed[freed_to_remember];
  size_t frees = 0, bytes = 0, heap_bytes = 0;
  uint64_t next = first_address;
  // A running kernel may remember where a freed block of its heap was, so that storage is reused and never
  // returned. These are the spare pieces, by size.
  std::multimap<size_t, char*> spare;
};

Table& table() {
  static Table& the_table = *new Table;
  return the_table;
}

size_t distance(const Allocation& a, uint64_t address) {
  return address < a.address ? a.address - address : a.holds(address) ? 0 : address - a.address - a.bytes + 1;
}

const Allocation* nearest(uint64_t address) {
  const auto& live = table().live;
  const auto next = live.upper_bound(address);
  const Allocation* after = next == live.end() ? nullptr : &next->second;
  const Allocation* before = next == live.begin() ? nullptr : &std::prev(next)->second;
  return !before || (after && distance(*after, address) < distance(*before, address)) ? after : before;
}

bool overlaps(uint64_t address, size_t bytes) {
  const auto next = table().live.lower_bound(address + bytes);
  return next != table().live.begin() && std::prev(next)->first + std::prev(next)->second.bytes > address;
}

uint64_t next_address(size_t bytes, size_t gap) {
  const size_t span = (bytes / gap + 2) * gap;
  uint64_t& next = table().next;
  do {
    next = (next + span > last_address ? first_address : next) + span;
  } while (overlaps(next - span, span + gap));
  return next - span + gap;
}

size_t heap_storage_bytes(size_t bytes) { return size_t{2} << (63 - __builtin_clzll(bytes | 8)); }

char* heap_storage(size_t bytes) {
  const auto piece = table().spare.find(heap_storage_bytes(bytes));
  if (piece == table().spare.end()) return static_cast<char*>(malloc(heap_storage_bytes(bytes)));
  return table().spare.extract(piece).mapped();
}

char* mapped_storage(const Allocation& a) {
  void* const wanted = a.host_may_touch() ? pointer_to(a.address - a.margin) : nullptr;
  void* const pages =
      mmap(wanted, a.bytes + 2 * a.margin, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  madvise(pages, a.bytes, MADV_HUGEPAGE);  // far fewer page faults
  return static_cast<char*>(pages) + a.margin;
}

void enter(const Allocation& a) {
  using events::Memory;
  constexpr Memory observed_as[] = {Memory::device, Memory::managed,  Memory::pinned,
                                    Memory::pinned, Memory::variable, Memory::heap};
  if (auto* observer = events::observer())
    observer->allocated({a.address, a.bytes, a.storage, observed_as[static_cast<int>(a.kind)], a.name});
}

const char* kind_name(Kind kind) {
  constexpr const char* names[] = {"device memory",          "managed memory", "pinned host memory",
                                   "registered host memory", "the variable",   "the device's heap"};
  return names[static_cast<int>(kind)];
}

size_t& total_for(Kind kind) { return kind == Kind::heap ? table().heap_bytes : table().bytes; }

}  // namespace

size_t capacity() {
  static const size_t host = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return std::min(size_t{15} << 30, host / 2);
}

size_t bytes_in_use() {
  const std::lock_guard lock(table().mutex);
  return table().bytes;
}

size_t heap_bytes_in_use() {
  const std::lock_guard lock(table().mutex);
  return table().heap_bytes;
}

uint64_t allocate(Kind kind, size_t bytes, const char* name, unsigned flags) {
  catch_host_faults();
  const bool heap = kind == Kind::heap;
  bool stale = heap || events::observer();
  Allocation a{0, bytes, nullptr, heap ? 0 : page_bytes(), kind, name, flags};
  {
    const std::lock_guard lock(table().mutex);
    if (bytes > capacity() - total_for(kind)) return 0;
    a.address = next_address(bytes, heap ? heap_gap : array_gap);
    a.storage = heap ? heap_storage(bytes) : mapped_storage(a);
    if (!a.storage) return 0;
    if (a.host_may_touch()) a.address = address_of(a.storage);
    stale |= table().frees > 0;
    total_for(kind) += bytes;
    table().live[a.address] = a;
  }
  if (stale && kind != Kind::managed && kind != Kind::variable) memset(a.storage, 0xff, bytes);
  enter(a);
  return a.address;
}

bool adopt(void* host_memory, size_t bytes, unsigned flags) {
  catch_host_faults();
  const Allocation a{
      address_of(host_memory), bytes, static_cast<char*>(host_memory), 0, Kind::registered, nullptr, flags};
  {
    const std::lock_guard lock(table().mutex);
    if (overlaps(a.address, bytes)) return false;
    table().live[a.address] = a;
  }
  enter(a);
  return true;
}

void release(uint64_t address) {
  {
    const std::lock_guard lock(table().mutex);
    const auto entry = table().live.extract(address);
    if (entry.empty()) return;
    const Allocation& a = entry.mapped();
    if (a.kind == Kind::heap) {
      table().spare.emplace(heap_storage_bytes(a.bytes), a.storage);
    } else if (a.kind != Kind::registered) {
      munmap(a.storage - a.margin, a.bytes + 2 * a.margin);
    }
    if (a.kind != Kind::registered) {
      total_for(a.kind) -= a.bytes;
      table().freed[table().frees++ % freed_to_remember] = a;
    }
  }
  if (auto* observer = events::observer()) observer->freed(address);
}

void release_all() {
  while (!table().live.empty()) release(table().live.begin()->first);
}

std::optional<Allocation> find(uint64_t address) {
  const std::lock_guard lock(table().mutex);
  const Allocation* a = nearest(address);
  return a && distance(*a, address) <= a->margin ? std::optional(*a) : std::nullopt;
}

std::string describe(uint64_t address) {
  const std::lock_guard lock(table().mutex);
  const auto whole = [](const Allocation& a) {
    return std::to_string(a.bytes) + " bytes of " + kind_name(a.kind) +
           (a.name ? std::string(" ") + a.name : "");
  };
  const Allocation* a = nearest(address);
  if (a && a->holds(address)) return "at byte " + std::to_string(address - a->address) + " of " + whole(*a);
  for (const Allocation& freed : table().freed) {
    if (freed.holds(address)) return "in " + whole(freed) + " that were freed";
  }
  if (a && is_reserved(address) && distance(*a, address) <= array_gap) {
    return address < a->address
               ? std::to_string(a->address - address) + " bytes before the start of " + whole(*a)
               : std::to_string(distance(*a, address) - 1) + " bytes past the end of " + whole(*a);
  }
  if (address < array_gap) return "at or near a null pointer";
  return is_host_memory(address) ? "in ordinary host memory" : "far from any allocation";
}

}  // namespace emulator::memory
