// What the 32 lanes of a warp do together: shuffles, votes and __syncwarp.
#pragma once

#include <stdint.h>

#include "language.h"

namespace emulator {

enum class WarpCall { sync, ballot, match, active, shuffle, shuffle_up, shuffle_down, shuffle_xor };

// Waits until every lane in `mask` has made the same call or has exited, and returns this lane's result.
uint64_t warp_call(WarpCall call, unsigned mask, uint64_t value, int operand, int width, const Site& site);

// Moves a number of any type through a call, as bits.
template <class T>
T exchange(WarpCall call, unsigned mask, T value, int operand, int width, const Site& site) {
  static_assert(sizeof(T) <= sizeof(uint64_t), "a shuffle moves one number of at most 64 bits");
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  bits = warp_call(call, mask, bits, operand, width, site);
  __builtin_memcpy(&value, &bits, sizeof(T));
  return value;
}

}  // namespace emulator

// The unary plus promotes small integers and refuses structs, as CUDA's overloads do.
#define EMULATOR_SHUFFLE(name, call)                                                         \
  template <class T>                                                                         \
  auto name(unsigned mask, T value, int operand, int width = warpSize,                       \
            emulator::Site site = emulator::Site::here()) {                                  \
    return emulator::exchange(emulator::WarpCall::call, mask, +value, operand, width, site); \
  }
EMULATOR_SHUFFLE(__shfl_sync, shuffle)
EMULATOR_SHUFFLE(__shfl_up_sync, shuffle_up)
EMULATOR_SHUFFLE(__shfl_down_sync, shuffle_down)
EMULATOR_SHUFFLE(__shfl_xor_sync, shuffle_xor)
#undef EMULATOR_SHUFFLE

inline void __syncwarp(unsigned mask = ~0U, emulator::Site site = emulator::Site::here()) {
  emulator::warp_call(emulator::WarpCall::sync, mask, 0, 0, warpSize, site);
}

inline unsigned __ballot_sync(unsigned mask, int predicate, emulator::Site site = emulator::Site::here()) {
  return emulator::warp_call(emulator::WarpCall::ballot, mask, predicate != 0, 0, warpSize, site);
}

inline int __any_sync(unsigned mask, int predicate, emulator::Site site = emulator::Site::here()) {
  return __ballot_sync(mask, predicate, site) != 0;
}

inline int __all_sync(unsigned mask, int predicate, emulator::Site site = emulator::Site::here()) {
  return __ballot_sync(mask, !predicate, site) == 0;
}

template <class T>
unsigned __match_any_sync(unsigned mask, T value, emulator::Site site = emulator::Site::here()) {
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return emulator::warp_call(emulator::WarpCall::match, mask, bits, 0, warpSize, site);
}

inline unsigned __activemask(emulator::Site site = emulator::Site::here()) {
  return emulator::warp_call(emulator::WarpCall::active, ~0U, site.line, 0, warpSize, site);
}
