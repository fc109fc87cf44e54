// Reads the arguments of a forwarded call, by their types, so that CUDA follows no pointer of the runner's.
#pragma once

#include <optional>
#include <tuple>

#include "../calls.h"
#include "../channel.h"
#include "handles.h"
#include "kernels.h"

// A const void* names a kernel or a variable. A void* is an address that CUDA looks up among its allocations.
template <class T>
T take_value(Message& call) {
  if constexpr (is_handle<T>) {
    return Handles<T>::find(call.take<uintptr_t>());
  } else if constexpr (std::is_same_v<T, const void*>) {
    return find_symbol(call.take<T>());
  } else {
    return call.take<T>();
  }
}

template <class T, bool = points_to_value<T>>
class Argument {
 public:
  explicit Argument(Message& call) : value_(take_value<T>(call)) {}
  T get() { return value_; }
  void give_back(Message&) {}

 private:
  T value_;
};

template <class T>
class Argument<T*, true> {
 public:
  explicit Argument(Message& call) {
    if (call.take_flag()) value_ = call.take<std::remove_const_t<T>>();
    if constexpr (is_handle<T>) {
      if (value_) *value_ = nullptr;  // such a call only ever makes a new one
    }
  }

  T* get() { return value_ ? &*value_ : nullptr; }

  void give_back([[maybe_unused]] Message& result) {
    if (!value_) return;
    if constexpr (is_handle<T>) {
      result.put(Handles<T>::add(*value_));
    } else if constexpr (!std::is_const_v<T>) {
      result.put(*value_);
    }
  }

 private:
  std::optional<std::remove_const_t<T>> value_;
};

template <class Result, class... Parameters>
void call_with_arguments(Result (*function)(Parameters...), [[maybe_unused]] Message& call, Message& result) {
  std::tuple<Argument<Parameters>...> arguments{Argument<Parameters>(call)...};  // braces keep their order
  const Result returned = std::apply([&](auto&... each) { return function(each.get()...); }, arguments);
  std::apply([&](auto&... each) { (each.give_back(result), ...); }, arguments);
  if constexpr (std::is_same_v<Result, const char*>) {
    result.put(std::string_view(returned));
  } else {
    result.put(returned);
  }
}
