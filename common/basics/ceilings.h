// The most that this GPU really does, which is a fairer yardstick for a kernel than the data sheet.
#pragma once

#include <algorithm>

#include "device.h"
#include "event_timer.h"
#include "memory_kernels.h"

// A figure is 0 where the events reported no time.
struct Ceilings {
  double read_gb_per_s;
  double copy_gb_per_s;  // bytes read plus bytes written
  double gflop_per_s;    // on the ordinary cores; a multiply-add counts as two
};

// Several sums that do not wait for each other keep the arithmetic units full.
template <class T, int sums, int steps>
__global__ void multiply_add_kernel(T* out, T factor) {
  T sum[sums];
  for (int s = 0; s < sums; ++s) sum[s] = static_cast<T>(threadIdx.x + s);
#pragma unroll 64
  for (int step = 0; step < steps; ++step) {
    for (T& x : sum) x = x * factor + T{1};
  }
  T total = 0;
  for (const T x : sum) total += x;
  if (total < 0) *out = total;  // never true, but it keeps the compiler from dropping the work
}

template <class T>
double measure_gflop_per_s() {
  constexpr int sums = 8, steps = 8192, threads = 256;
  const int blocks = 8 * device_attribute(cudaDevAttrMultiProcessorCount);
  const DeviceBuffer<T> out(1);
  const double time =
      gpu_microseconds([&] { multiply_add_kernel<T, sums, steps><<<blocks, threads>>>(out.data(), T{0.5}); });
  return giga_per_second(2.0 * sums * steps * threads * blocks, time);
}

// So much that the L2 cache is of no help, yet never more than a quarter of the free memory.
inline size_t bytes_beyond_cache() {
  const size_t l2_bytes = device_attribute(cudaDevAttrL2CacheSize);
  return std::min(std::max(32 * l2_bytes, size_t{128} << 20), free_device_bytes() / 4);
}

template <class T>
Ceilings measure_ceilings() {
  const DeviceBuffer<float4> buffer(bytes_beyond_cache() / 1024 * 1024 / sizeof(float4));
  float4* const data = buffer.data();
  const size_t half = buffer.size() / 2;
  const auto bytes = static_cast<double>(buffer.bytes());
  return {giga_per_second(bytes, gpu_microseconds([&] { launch_read(data, buffer.size()); })),
          giga_per_second(bytes, gpu_microseconds([&] { launch_copy(data + half, data, half); })),
          measure_gflop_per_s<T>()};
}
