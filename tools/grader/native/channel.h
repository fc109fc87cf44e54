// The messages between the runner and the server.
//
// The runner sends a call and waits for its result. Meanwhile the server may put questions about the runner's
// memory. A message is a length and then plain values. The bytes of a copy follow it bare.
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "messages.h"

// The first value of each message from the server.
enum class Told : int {
  result,      // of the call
  send_bytes,  // address, count. The answer says whether they are mapped, and if so they follow
  take_bytes,  // address, count. They follow, and there is no answer
  has_mapped,  // address
  list_calls,  // those in progress, so that a fault can name a line of host code
};

// The result of Call::done: what the runner is to do next.
enum class Order : int { prepare, run, release, quit };

// The other process has ended.
struct Disconnected : std::exception {};

class Message {
 public:
  static constexpr uint32_t most_bytes = 1 << 20;

  template <class... Values>
  static Message of(const Values&... values) {
    Message message;
    (message.put(values), ...);
    return message;
  }

  template <class T>
  void put(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof(T));
  }

  void put(std::string_view text) {
    put(text.size());
    bytes_ += text;
  }

  template <class T>
  T take() {
    static_assert(!std::is_same_v<T, bool>, "not every byte is a bool: use take_flag()");
    T value;
    std::memcpy(static_cast<void*>(&value), next(sizeof(T)), sizeof(T));
    return value;
  }

  bool take_flag() { return take<char>() != 0; }

  std::string_view take_text() {
    const auto bytes = take<size_t>();
    return {next(bytes), bytes};
  }

  bool at_end() const { return taken_ == bytes_.size(); }

  void send() {
    const uint32_t length = bytes_.size() - sizeof length;
    std::memcpy(bytes_.data(), &length, sizeof length);
    if (!send_to(outgoing_descriptor, bytes_.data(), bytes_.size())) throw Disconnected();
  }

  static Message receive() {
    uint32_t length = 0;
    if (!receive_from(incoming_descriptor, &length, sizeof length)) throw Disconnected();
    if (length > most_bytes) refuse();
    Message message;
    message.bytes_.resize(sizeof length + length);
    if (!receive_from(incoming_descriptor, &message.bytes_[sizeof length], length)) throw Disconnected();
    return message;
  }

  [[noreturn]] static void refuse() {
    throw std::runtime_error("it sent the grader something that is no CUDA call");
  }

 private:
  const char* next(size_t bytes) {
    if (bytes > bytes_.size() - taken_) refuse();
    taken_ += bytes;
    return &bytes_[taken_ - bytes];
  }

  std::string bytes_ = std::string(sizeof(uint32_t), '\0');  // starts with room for the length
  size_t taken_ = sizeof(uint32_t);
};
