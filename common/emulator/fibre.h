// Fibres: stacks that one CPU thread switches between. Each CUDA thread that has to wait gets one.
// swapcontext would do, but it makes a system call at every switch, and a shuffle is 32 switches.
#pragma once

#include <cstddef>

#include "emulator/pages.h"

namespace emulator {

struct Fibre {
  // Where it goes on. switch_registers relies on this order.
  void* instruction = nullptr;
  void* stack_pointer = nullptr;
  void* frame_pointer = nullptr;

  const void* stack = nullptr;
  size_t stack_bytes = 0;
};

// As much local memory as a GPU allows a thread.
constexpr size_t fibre_stack_bytes = size_t{512} * 1024;

// Declaring all other registers lost makes the compiler save those that are in use.
inline void switch_registers(Fibre* from, Fibre* to) {
#if defined(__x86_64__)
  asm volatile(
      "leaq 1f(%%rip), %%rax\n movq %%rax, (%0)\n movq %%rsp, 8(%0)\n movq %%rbp, 16(%0)\n"
      "movq 8(%1), %%rsp\n movq 16(%1), %%rbp\n jmpq *(%1)\n 1:"
      : "+D"(from), "+S"(to)
      :
      : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0", "xmm1",
        "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13",
        "xmm14", "xmm15", "cc", "memory");
#elif defined(__aarch64__)
  register Fibre* x0 asm("x0") = from;
  register Fibre* x1 asm("x1") = to;
  asm volatile(
      "adr x16, 1f\n mov x17, sp\n stp x16, x17, [%0]\n str x29, [%0, 16]\n"
      "ldp x16, x17, [%1]\n ldr x29, [%1, 16]\n mov sp, x17\n mov x30, xzr\n ret x16\n 1:"
      : "+r"(x0), "+r"(x1)
      :
      : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16",
        "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x30", "v0", "v1",
        "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16",
        "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30",
        "v31", "cc", "memory");
#else
#error "The emulator runs on x86-64 and AArch64."
#endif
}

#ifdef __SANITIZE_ADDRESS__
// AddressSanitizer has to be told of each switch, and tells in return which stack was left.
inline thread_local void* fake_stack;
inline thread_local Fibre* fibre_left;

inline void announce_switch(Fibre& from, const Fibre& to) {
  fibre_left = &from;
  __sanitizer_start_switch_fiber(&fake_stack, to.stack, to.stack_bytes);
}

inline void finish_switch() {
  __sanitizer_finish_switch_fiber(fake_stack, &fibre_left->stack, &fibre_left->stack_bytes);
}
#else
inline void announce_switch(Fibre& /*from*/, const Fibre& /*to*/) {}
inline void finish_switch() {}
#endif

// Returns when some fibre switches back to `from`.
inline void switch_fibre(Fibre& from, Fibre& to) {
  announce_switch(from, to);
  switch_registers(&from, &to);
  finish_switch();
}

// A fibre that will start in `entry`, which must call finish_switch first and never return.
// Fibres get different numbers, so that the busy tops of their stacks fall into different cache sets.
Fibre make_fibre(void (*entry)(), unsigned number);
void release_fibre(const Fibre& fibre);

}  // namespace emulator
