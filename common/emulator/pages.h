// Memory straight from the system, which AddressSanitizer guards only where it is told to.
#pragma once

#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace emulator {

// Pages that are never touched cost nothing.
inline char* map_pages(size_t bytes) {
  void* pages =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) {
    std::perror("emulator: no memory for a block's stacks and shared variables");
    std::abort();
  }
  return static_cast<char*>(pages);
}

#ifdef __SANITIZE_ADDRESS__
inline void forbid(const void* start, size_t bytes) { ASAN_POISON_MEMORY_REGION(start, bytes); }
inline void permit(const void* start, size_t bytes) { ASAN_UNPOISON_MEMORY_REGION(start, bytes); }
#else
inline void forbid(const void* /*start*/, size_t /*bytes*/) {}
inline void permit(const void* /*start*/, size_t /*bytes*/) {}
#endif

}  // namespace emulator
