// The functions that the flags in explain.mk make the compiler call. Their names and forms are the
// compiler's.
#include "emulator/explain/watcher.h"
#include "emulator/fibre.h"
#include "emulator/ubsan.h"

using explain::Action;
using explain::Watcher;

namespace {

Watcher watcher;

// A function takes one more step after it has reported its exit. Its stack frame gives that step away.
thread_local const void* frame_just_left;

// The watcher may share library code with the kernels' files, hooks and all, so it must not watch itself.
template <class Tell>
void if_watching(Tell tell) {
  if (!Watcher::is_watching) return;
  Watcher::is_watching = false;
  tell();
  Watcher::is_watching = true;
}

void note(const void* code, const volatile void* address, size_t bytes, Action action, bool aligned = true) {
  // Most accesses are to the thread's own stack, just above this function's frame, or to its indices.
  const auto is_within = [&](const void* start, size_t length) {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start) < length;
  };
  if (is_within(__builtin_frame_address(0), emulator::fibre_stack_bytes / 8) ||
      is_within(&threadIdx, sizeof threadIdx)) {
    return;
  }
  if_watching([&] {
    watcher.access(code,
                   {const_cast<const void*>(address), bytes, "", explain::outside, action, {}, aligned});
  });
}

}  // namespace

#define CALLER __builtin_return_address(0)

#define PLAIN_HOOKS(bytes)                                                               \
  void __tsan_read##bytes(void* address) { note(CALLER, address, bytes, Action::load); } \
  void __tsan_write##bytes(void* address) { note(CALLER, address, bytes, Action::store); }

// These hooks do the work too. The emulator builds its atomics from a load and a compare-and-swap. The load
// comes first, so it stands for the whole.
#define ATOMIC_HOOKS(bits, T)                                                                               \
  T __tsan_atomic##bits##_load(const volatile void* address, int) {                                         \
    note(CALLER, address, sizeof(T), Action::atomic);                                                       \
    return __atomic_load_n(static_cast<const volatile T*>(address), __ATOMIC_SEQ_CST);                      \
  }                                                                                                         \
  bool __tsan_atomic##bits##_compare_exchange_strong(volatile void* address, void* expected, T value, int,  \
                                                     int) {                                                 \
    return __atomic_compare_exchange_n(static_cast<volatile T*>(address), static_cast<T*>(expected), value, \
                                       false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);                          \
  }                                                                                                         \
  void __tsan_atomic##bits##_store(volatile void* address, T value, int) {                                  \
    __atomic_store_n(static_cast<volatile T*>(address), value, __ATOMIC_SEQ_CST);                           \
  }                                                                                                         \
  T __tsan_atomic##bits##_fetch_add(volatile void* address, T value, int) {                                 \
    return __atomic_fetch_add(static_cast<volatile T*>(address), value, __ATOMIC_SEQ_CST);                  \
  }

extern "C" {

PLAIN_HOOKS(1)
PLAIN_HOOKS(2)
PLAIN_HOOKS(4)
PLAIN_HOOKS(8)
PLAIN_HOOKS(16)
void __tsan_read_range(void* address, long bytes) { note(CALLER, address, bytes, Action::load, false); }
void __tsan_write_range(void* address, long bytes) { note(CALLER, address, bytes, Action::store, false); }

ATOMIC_HOOKS(8, uint8_t)
ATOMIC_HOOKS(16, uint16_t)
ATOMIC_HOOKS(32, uint32_t)
ATOMIC_HOOKS(64, uint64_t)
void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int) {}

void __tsan_init() {}
void __tsan_vptr_update(void*, void*) {}

void __tsan_func_entry(void* caller) {
  frame_just_left = nullptr;
  if_watching([&] { watcher.enter_function(caller); });
}

void __tsan_func_exit() {
  frame_just_left = __builtin_dwarf_cfa();
  if_watching([] { watcher.leave_function(); });
}

void __sanitizer_cov_trace_pc() {
  if (__builtin_dwarf_cfa() == frame_just_left) return;
  if_watching([code = CALLER] { watcher.step(code); });
}

void __ubsan_handle_out_of_bounds(void* data, void* index) {
  const auto& check = *static_cast<const emulator::ubsan::OutOfBounds*>(data);
  if_watching([&, code = CALLER] {
    watcher.index_out_of_bounds(code, static_cast<int>(reinterpret_cast<intptr_t>(index)), check.array->name);
  });
}

}  // extern "C"
