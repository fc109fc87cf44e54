// What the judge and the server say to each other, through a pair of pipes.
//
// For each run the judge sends a Request and the input arrays. The server answers with a Reply and, if the
// rung ran to its end, the result arrays.
#pragma once

#include <unistd.h>

#include <cstddef>

// The server's ends of its pipes to the judge.
inline constexpr int request_descriptor = 3, reply_descriptor = 4;
// Those between the server and the runner have the same numbers on both sides.
inline constexpr int incoming_descriptor = 5, outgoing_descriptor = 6;

struct Request {
  static constexpr int most_dimensions = 16;

  int dims[most_dimensions];
  int steps;
};

enum class Ending { ran, failed, not_started };

// The bytes that passed between a submission's host code and the device. A host that fetches the inputs and
// sends something back may have computed the answer itself.
struct HostShare {
  double fetched, sent;
};

struct Reply {
  Ending ending;
  double microseconds;
  HostShare host_share;
  char note[600];  // why it failed
};

inline constexpr const char* out_of_memory = "it ran out of memory; MEMORY_LIMIT sets how much it may have";

// Repeats read() or write() until all bytes have passed. False if the other side has gone.
template <class Call, class Byte>
bool transfer(Call call, int descriptor, Byte* data, size_t bytes) {
  while (bytes > 0) {
    const ssize_t done = call(descriptor, data, bytes);
    if (done <= 0) return false;
    data += done;
    bytes -= done;
  }
  return true;
}

inline bool send_to(int descriptor, const void* data, size_t bytes) {
  return transfer(write, descriptor, static_cast<const char*>(data), bytes);
}

inline bool receive_from(int descriptor, void* data, size_t bytes) {
  return transfer(read, descriptor, static_cast<char*>(data), bytes);
}
