// Atomics and fences. Blocks run on several CPU threads, so these are really atomic.
#pragma once

namespace emulator {

// Keeps an argument out of template deduction, so that atomicAdd(&real_sum, 1) converts the 1.
template <class T>
struct Given {
  using type = T;
};

template <class T, class Update>
T update_atomically(T* address, Update update) {
  T old{};
  T next{};
  __atomic_load(address, &old, __ATOMIC_RELAXED);
  do {
    next = update(old);
  } while (!__atomic_compare_exchange(address, &old, &next, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
  return old;
}

}  // namespace emulator

#define EMULATOR_ATOMIC(name, result)                                                                 \
  template <class T>                                                                                  \
  T name(T* address, typename emulator::Given<T>::type value) {                                       \
    return emulator::update_atomically(address, [=]([[maybe_unused]] T old) -> T { return result; }); \
  }
EMULATOR_ATOMIC(atomicAdd, (old + value))
EMULATOR_ATOMIC(atomicSub, (old - value))
EMULATOR_ATOMIC(atomicExch, value)
EMULATOR_ATOMIC(atomicMin, (value < old ? value : old) | 0)  // `| 0` refuses floats, as CUDA does
EMULATOR_ATOMIC(atomicMax, (value > old ? value : old) | 0)
EMULATOR_ATOMIC(atomicAnd, (old & value))
EMULATOR_ATOMIC(atomicOr, (old | value))
EMULATOR_ATOMIC(atomicXor, (old ^ value))
EMULATOR_ATOMIC(atomicInc, (old >= value ? 0 : old + 1))
EMULATOR_ATOMIC(atomicDec, (old == 0 || old > value ? value : old - 1))
#undef EMULATOR_ATOMIC

template <class T>
T atomicCAS(T* address, typename emulator::Given<T>::type expected, typename emulator::Given<T>::type value) {
  return emulator::update_atomically(address, [=](T old) { return old == expected ? value : old; });
}

inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_system() { __threadfence(); }
