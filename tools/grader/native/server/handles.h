// CUDA's streams, events and graphs are pointers, which it follows unchecked. The runner gets numbers.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <stdexcept>

#include "emulator/emulated.h"

template <class Handle>
class Handles {
 public:
  static uintptr_t add(Handle handle) {
    if (handle == nullptr) return 0;
    live_[next_] = handle;
    return next_++;
  }

  static Handle find(uintptr_t number) {
    const uintptr_t last_special = std::is_same_v<Handle, cudaStream_t> ? uintptr_t(cudaStreamPerThread) : 0;
    if (number <= last_special) return reinterpret_cast<Handle>(number);
    if (const auto found = live_.find(number); found != live_.end()) return found->second;
    if (emulated()) return reinterpret_cast<Handle>(unknown);  // it checks, and names the call
    throw std::runtime_error(
        "it uses a stream, event or graph that was never created, or has been destroyed");
  }

  static Handle forget(Handle handle) {
    const auto found =
        std::find_if(live_.begin(), live_.end(), [&](auto& entry) { return entry.second == handle; });
    if (found != live_.end()) live_.erase(found);
    return handle;
  }

 private:
  static constexpr uintptr_t unknown = 16;
  static inline uintptr_t next_ = unknown + 1;
  static inline std::map<uintptr_t, Handle> live_;
};
