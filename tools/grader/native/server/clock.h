// Times a run on a GPU. It runs whenever the GPU may be at work, and pauses while an idle GPU waits for the
// runner, which on a busy machine can take far longer than the kernels do.
//
// It is the host's clock, since an event keeps its time in memory that kernels can reach.
#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "harness/run/gpu.h"
#include "harness/run/stopwatch.h"

class Clock {
 public:
  // The GPU must be idle. Until this and after finish(), resume() and pause() do nothing.
  void begin() { microseconds_ = 0; }
  bool has_begun() const { return microseconds_.has_value(); }

  void resume() {
    if (!has_begun() || running_) return;
    // At the last moment, since a launch after a sleep takes some microseconds longer than one after this.
    if (microseconds_ == 0) {
      empty_cache();
      cudaDeviceSynchronize();
    }
    running_.emplace();
  }

  // Waits for the GPU. That would spoil the capture of a graph, so then the clock runs on.
  void pause() {
    if (running_ && open_captures == 0 && cudaDeviceSynchronize() == cudaSuccess) add_up();
  }

  double finish() {
    if (running_) {
      cudaDeviceSynchronize();  // the caller finds its error
      add_up();
    }
    const double total = microseconds_.value_or(0);
    microseconds_.reset();
    return total;
  }

  int open_captures = 0;

 private:
  void add_up() {
    if (running_ && microseconds_) *microseconds_ += running_->microseconds();
    running_.reset();
  }

  std::optional<double> microseconds_;
  std::optional<Stopwatch> running_;
};

inline Clock gpu_clock;
