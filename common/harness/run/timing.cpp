#include "harness/run/timing.h"

#include <algorithm>
#include <stdexcept>
#include <thread>
#include <vector>

#include "basics/event_timer.h"
#include "harness/cli/text.h"
#include "harness/run/gpu.h"
#include "harness/run/stopwatch.h"

// The emulator gives the watchdog's error too, for a deadlock. After that error, CUDA may not answer at all.
static bool has_watchdog() {
  int device = 0, limited = emulated() ? 0 : 1;
  if (cudaGetDevice(&device) == cudaSuccess)
    cudaDeviceGetAttribute(&limited, cudaDevAttrKernelExecTimeout, device);
  return limited != 0;
}

// The place where a kernel's error comes to light says nothing about the kernel, so give advice instead.
static void require_success(cudaError_t error) {
  if (error == cudaSuccess) return;
  if (error == cudaErrorLaunchTimeout && has_watchdog()) {
    throw StoppedForDisplay(
        "this GPU drives a display, so the system stops any kernel after a few seconds "
        "(cudaErrorLaunchTimeout); choose a smaller --size, or another --device");
  }
  const bool refused = error == cudaErrorInvalidConfiguration || error == cudaErrorInvalidValue ||
                       error == cudaErrorLaunchOutOfResources;
  const char* const advice = emulated() ? ""  // its own message names the launch
                             : refused  ? "; check the block, the grid and the shared memory of each launch"
                                        : "; `make sanitize` names the line";
  throw std::runtime_error(formatted("%s: %s (%s)%s", refused ? "a launch was refused" : "a kernel faulted",
                                     cudaGetErrorString(error), cudaGetErrorName(error), advice));
}

static double time_with(EventTimer& timer, const Job& job) {
  timer.start();
  job();
  require_success(cudaGetLastError());
  try {
    timer.stop();
  } catch (const CudaError& error) {
    require_success(error.code);  // a quick kernel may have faulted already
  }
  require_success(cudaDeviceSynchronize());
  return timer.microseconds();
}

double time_once(const Job& job) {
  EventTimer timer;
  return time_with(timer, job);
}

double time_strictly(const Job& job) {
  if (!emulated()) empty_cache();
  require_success(cudaDeviceSynchronize());  // or another stream could start ahead of the first event
  return time_once([&] {
    job();
    require_success(cudaGetLastError());
    require_success(cudaDeviceSynchronize());
  });
}

Timing summarise(const std::vector<double>& samples) {
  std::vector<double> sorted = samples;
  std::sort(sorted.begin(), sorted.end());
  const size_t n = sorted.size();
  Timing timing;
  timing.median_us = (sorted[(n - 1) / 2] + sorted[n / 2]) / 2;
  timing.min_us = sorted[0];
  if (n > 1 && timing.median_us > 0)
    timing.spread = (sorted[n - 1 - n / 4] - sorted[n / 4]) / timing.median_us;
  timing.samples = static_cast<int>(n);
  return timing;
}

Timing time_repeatedly(const Job& job, const Job& reset) {
  constexpr int fewest_samples = 11, most_samples = 101;
  constexpr double steady_spread = 0.01, budget_us = 200e3;

  EventTimer timer;
  const Stopwatch clock;
  std::vector<double> samples;
  for (;;) {
    reset();
    // No waiting from here to the stop event: the host queues the job while the GPU is still emptying its
    // cache, so the time that launching takes on the host stays out of a short job's figure.
    empty_cache();
    samples.push_back(time_with(timer, job));

    const Timing timing = summarise(samples);
    const bool steady = timing.samples >= fewest_samples && timing.spread <= steady_spread;
    if (steady || timing.samples == most_samples || clock.microseconds() > budget_us) return timing;
    // Without a rest, a long job soon brings the card to its power limit. Its clock then drops, and the
    // median would depend on how many samples were taken.
    std::this_thread::sleep_for(std::chrono::duration<double, std::micro>(samples.back()));
  }
}
