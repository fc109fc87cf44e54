// Where host code is at this moment, and what it was doing when SIGSEGV came.
#pragma once

#include <execinfo.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace emulator::memory {

struct HostAccess {
  const void* code;
  bool writes;
};

// `context` is the third argument of the signal's handler.
inline HostAccess faulting_access(const void* context) {
  const mcontext_t& machine = static_cast<const ucontext_t*>(context)->uc_mcontext;
#ifdef __aarch64__
  // Linux appends records, each of which starts with a tag and its size. One holds the syndrome register.
  constexpr uint32_t syndrome_tag = 0x45535201;
  const auto* record = reinterpret_cast<const uint32_t*>(machine.__reserved);
  while (record[0] != 0 && record[0] != syndrome_tag) record += record[1] / sizeof *record;
  return {reinterpret_cast<void*>(machine.pc), record[0] != 0 && (record[2] & 1 << 6) != 0};
#else
  return {reinterpret_cast<void*>(machine.gregs[REG_RIP]), (machine.gregs[REG_ERR] & 2) != 0};
#endif
}

// An address inside each call in progress, innermost first. In a signal's handler, give the instruction that
// was `interrupted`, and the list starts there.
inline std::vector<uintptr_t> calls_in_progress(const void* interrupted = nullptr) {
  void* returns[32];
  void** const end = returns + backtrace(returns, std::size(returns));
  void** next = returns;
  std::vector<uintptr_t> code;
  if (interrupted != nullptr) {
    code.push_back(reinterpret_cast<uintptr_t>(interrupted));
    next = std::find(returns, end, interrupted);
    next += next != end;
  }
  for (; next != end; ++next) code.push_back(reinterpret_cast<uintptr_t>(*next) - 1);
  return code;
}

}  // namespace emulator::memory
