// The grader's side: the events read a made-up clock, so the verdict is the same on any GPU and on none.
#include <cmath>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "stopwatch.h"

namespace spy {
constexpr float upload_ms = 1000, first_launch_ms = 100, launch_ms = 2;
static float now, waited_until;
static std::map<cudaEvent_t, float> stamps;

inline cudaError_t record(cudaEvent_t event, cudaStream_t = nullptr) {
  stamps[event] = now;
  return cudaSuccess;
}

inline cudaError_t wait_until(float time) {
  waited_until = std::fmax(waited_until, time);
  return cudaSuccess;
}

inline cudaError_t elapsed(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  if (waited_until < stamps[stop])
    throw std::runtime_error("the stop event is read before the GPU has reached it");
  *milliseconds = stamps[stop] - stamps[start];
  return cudaSuccess;
}
}  // namespace spy

#define cudaEventRecord spy::record
#define cudaEventSynchronize(event) spy::wait_until(spy::stamps[event])
#define cudaStreamSynchronize(stream) spy::wait_until(spy::now)
#define cudaDeviceSynchronize() spy::wait_until(spy::now)
#undef cudaEventElapsedTime
#define cudaEventElapsedTime spy::elapsed
#define main students_main
#include "stopwatch.cu"  // NOLINT(bugprone-suspicious-include)
#undef main

RUNG(Timed p) {
  if (!started) todo();
  spy::now = spy::waited_until = 0;
  bool uploaded = false, warm = false;
  const auto upload = [&] {
    spy::now += spy::upload_ms;
    uploaded = true;
  };
  const auto launch = [&] {
    if (!uploaded) throw std::runtime_error("the kernel is launched before its input is there");
    spy::now += warm ? spy::launch_ms : spy::first_launch_ms;
    warm = true;
    twice<<<ceil_div(p.n, 256), 256>>>(p.n, p.x, p.y);
  };
  const float measured = kernel_milliseconds(upload, launch);
  if (std::fabs(measured - spy::launch_ms) < 1e-3) return;
  throw std::runtime_error(
      "with an upload of 1000 ms, a first launch of 100 ms and later ones of 2 ms, it gives " +
      std::to_string(measured));
}
