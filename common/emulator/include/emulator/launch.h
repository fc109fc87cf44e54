// What translate.sed turns `kernel<<<grid, block>>>(arguments)` into.
#pragma once

#include <type_traits>
#include <utility>

#include "api.h"
#include "language.h"

namespace emulator {

// What stands between <<< and >>>.
struct Configuration {
  Configuration(dim3 blocks, dim3 threads, size_t bytes = 0, cudaStream_t queue = nullptr)
      : grid(blocks), block(threads), shared_bytes(bytes), stream(queue) {}
  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
};

struct Launch {
  const char* name;
  Site site;
  Configuration configuration;
  const void* kernel;  // null if the arguments choose among templates or overloads
};

// A kernel with copies of its arguments. std::function would double the time to compile a launch.
struct Closure {
  void* data;
  void (*run)(void* data);
  void (*destroy)(void* data);
};

// Runs the launch, or records it if its stream is being captured. Takes over the closure.
void submit(const Launch& launch, Closure closure);

// Refuses the launch, and returns false, if a GPU could not follow this pointer.
bool check_pointer(const Launch& launch, int argument, const volatile void* pointer);

// C++17 cannot list a struct's members, but it can initialise them. Filling a struct with these sets its
// pointers, and nothing else, to `mark`.
struct PointerProbe {
  static constexpr size_t mark = 0x5a5a5a5a5a5a5a00;
  static constexpr size_t max_members = 24;

  template <class T, std::enable_if_t<std::is_scalar_v<T>, int> = 0>
  operator T() const {
    if constexpr (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>) {
      return reinterpret_cast<T>(mark);
    } else {
      return T();
    }
  }
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wmissing-braces"
template <class T, class... Probes>
T mark_pointers(long /*worse match*/, Probes... probes) {
  return T{probes...};
}

// Adds probes for as long as T takes one more.
template <class T, class... Probes, class = decltype(T{Probes()..., PointerProbe()}),
          class = std::enable_if_t<sizeof...(Probes) < PointerProbe::max_members>>
T mark_pointers(int /*better match*/, Probes... probes) {
  return mark_pointers<T>(0, probes..., PointerProbe());
}
#pragma GCC diagnostic pop

// Checks an argument that is a pointer, or a plain struct with pointers in it.
template <class T>
bool check_argument(const Launch& launch, int number, const T& argument) {
  constexpr bool is_plain_struct = std::is_aggregate_v<T> && std::is_trivial_v<T>;
  if constexpr (std::is_pointer_v<T> || (is_plain_struct && sizeof(T) >= sizeof(void*))) {
    static const T marked = mark_pointers<T>(0);
    for (size_t at = 0; at + sizeof(void*) <= sizeof(T); at += sizeof(void*)) {
      size_t mark = 0;
      void* pointer = nullptr;
      __builtin_memcpy(&mark, reinterpret_cast<const char*>(&marked) + at, sizeof mark);
      __builtin_memcpy(static_cast<void*>(&pointer), reinterpret_cast<const char*>(&argument) + at,
                       sizeof pointer);
      if (mark == PointerProbe::mark && !check_pointer(launch, number, pointer)) return false;
    }
  }
  return true;
}

template <class Kernel, class... Arguments>
void start(const Launch& launch, Kernel kernel, Arguments... arguments) {
  [[maybe_unused]] int number = 0;
  if (!(check_argument(launch, ++number, arguments) && ...)) return;
  const auto bound = [=] { kernel(arguments...); };
  using Bound = std::remove_const_t<decltype(bound)>;
  submit(launch, {new Bound(bound), [](void* data) { (*static_cast<Bound*>(data))(); },
                  [](void* data) { delete static_cast<Bound*>(data); }});
}

// Launches a kernel that only its arguments single out. `call` passes them on to it by name.
template <class Call>
struct LaunchByName {
  Launch launch;
  Call call;

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    start(launch, call, arguments...);
  }
};

// Launches a known function. Its arguments convert as in any call, so NULL and {braces} work.
template <class Call, class... Parameters>
struct LaunchByAddress {
  Launch launch;
  Call call;
  void (*kernel)(Parameters...);

  void operator()(Parameters... arguments) const { start(launch, kernel, arguments...); }

  // For default arguments, which a function's address knows nothing of.
  template <class... Arguments, class = std::enable_if_t<sizeof...(Arguments) != sizeof...(Parameters)>>
  void operator()(Arguments... arguments) const {
    start(launch, call, arguments...);
  }
};

struct AddressOf {
  template <class Function>
  Function* operator()(Function* function) const {
    return function;
  }
};

template <class Call, class... Parameters>
LaunchByAddress<Call, Parameters...> launch_by_address(Launch launch, Call call,
                                                       void (*kernel)(Parameters...)) {
  launch.kernel = reinterpret_cast<const void*>(kernel);
  return {launch, call, kernel};
}

// `offer(f)` is f(kernel), and compiles only if the kernel's name stands for a single function.
template <class Offer, class Call>
auto launch(const char* name, Offer offer, Call call, Configuration configuration, Site site = Site::here()) {
  const Launch launch{name, site, configuration, nullptr};
  if constexpr (std::is_invocable_v<Offer, AddressOf>) {
    return launch_by_address(launch, call, offer(AddressOf()));
  } else {
    return LaunchByName<Call>{launch, call};
  }
}

}  // namespace emulator
