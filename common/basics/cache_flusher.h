// Empties the L2 cache, so that a timed kernel does not find its inputs left there by the run before.
#pragma once

#include <algorithm>

#include "device.h"
#include "memory_kernels.h"

class CacheFlusher {
 public:
  // Queues the work on the default stream, and does not wait for it. It reads: writing would fill the cache
  // with changed lines, and the timed kernel would pay for storing them.
  void flush() { launch_read(buffer_.data(), buffer_.size()); }

 private:
  static size_t bytes() {
    const size_t l2_bytes = device_attribute(cudaDevAttrL2CacheSize);
    return std::max(5 * l2_bytes, size_t{64} << 20);
  }

  DeviceBuffer<float4> buffer_{bytes() / sizeof(float4)};
};
