// Stands in for the CUDA runtime, and passes its calls on to the server. kernels.cpp has the launches.
#include <set>

#include "ask.h"

namespace {

template <class T>
void put_argument(Message& call, T argument) {
  if constexpr (points_to_value<T>) {
    call.put(argument != nullptr);
    if (argument != nullptr) call.put(*argument);
  } else {
    call.put(argument);
  }
}

template <class T>
void take_argument([[maybe_unused]] Message& result, [[maybe_unused]] T argument) {
  using Value = std::remove_pointer_t<T>;
  if constexpr (points_to_value<T> && !std::is_const_v<Value>) {
    if (argument != nullptr) *argument = result.take<Value>();
  }
}

template <Call which, class Result, class... Arguments>
Result forward(Arguments... arguments) {
  Message call = Message::of(which);
  (put_argument(call, arguments), ...);
  Message result = ask(std::move(call));
  (take_argument(result, arguments), ...);
  if constexpr (std::is_same_v<Result, const char*>) {
    static auto& texts = *new std::set<std::string>;  // CUDA's last as long as the program
    return texts.emplace(result.take_text()).first->c_str();
  } else {
    return result.take<Result>();
  }
}

using AnyFunction = void (*)();

template <Call which, class Result, class... Arguments>
AnyFunction forwarder(Result (*)(Arguments...)) {
  return reinterpret_cast<AnyFunction>(forward<which, Result, Arguments...>);
}

}  // namespace

// An ifunc makes a name stand for the function that its resolver gives, so no parameters need be spelled out.
#define SYMBOL(name) #name  // once CUDA's headers have added any _v2
#define X(name)                                                                                \
  extern "C" AnyFunction resolve_##name() { return forwarder<Call::name>(decltype(&name){}); } \
  void stand_in_##name() asm(SYMBOL(name)) __attribute__((ifunc("resolve_" #name)));
FORWARDED_CALLS(X)

// Host functions have to run here, so the host waits for their turn.
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  const cudaError_t error = cudaStreamSynchronize(stream);
  if (error == cudaSuccess) function(data);
  return error;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned) {
  callback(stream, cudaStreamSynchronize(stream), data);
  return cudaSuccess;
}

// The server copies the runner's memory in the same way whether or not it is registered.
cudaError_t cudaHostRegister(void*, size_t, unsigned) { return cudaSuccess; }
cudaError_t cudaHostUnregister(void*) { return cudaSuccess; }

extern "C" cudaError_t cudaProfilerStart() { return cudaSuccess; }
extern "C" cudaError_t cudaProfilerStop() { return cudaSuccess; }

// kit.mk makes every other call of CUDA's lead here. So a program links, whatever its unused main() calls.
void refuse_call(const char* name) {
  throw std::runtime_error(std::string("it calls ") + name + ", which an exercise may not use");
}
