#include "emulator/fibre.h"

#include <sys/mman.h>

namespace emulator {

constexpr size_t guard_bytes = size_t{64} * 1024;  // below the stack, so that an overflow crashes at once

Fibre make_fibre(void (*entry)(), unsigned number) {
  char* stack = map_pages(guard_bytes + fibre_stack_bytes) + guard_bytes;
  mprotect(stack - guard_bytes, guard_bytes, PROT_NONE);
  permit(stack, fibre_stack_bytes);
  char* top = stack + fibre_stack_bytes - size_t{number} % 64 * 320;
#ifdef __x86_64__
  top -= sizeof(void*);  // where a call would have put its return address
#endif
  return {reinterpret_cast<void*>(entry), top, nullptr, stack, fibre_stack_bytes};
}

void release_fibre(const Fibre& fibre) {
  permit(fibre.stack, fibre_stack_bytes);
  munmap(const_cast<char*>(static_cast<const char*>(fibre.stack)) - guard_bytes,
         guard_bytes + fibre_stack_bytes);
}

}  // namespace emulator
