// The harness's side of `Setup`: it owns what one rung asked for.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "harness/data/guarded_buffer.h"
#include "harness/rung.h"

// Thrown by Setup::skip.
struct Skipped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What todo() throws.
struct NotStarted : std::exception {};

class RungSetup : public Setup {
 public:
  explicit RungSetup(bool guarded) : guarded_(guarded) {}
  RungSetup(const RungSetup&) = delete;
  RungSetup& operator=(const RungSetup&) = delete;
  virtual ~RungSetup();

  cudaStream_t stream(bool urgent) override;
  cudaEvent_t event() override;
  Job graph(const std::function<void(cudaStream_t)>& launches) override;
  void at_end(std::function<void()> release) override;

  void poison_scratch() const;

  // Says so if the rung wrote outside its scratch memory.
  std::string damage() const;

 private:
  void* scratch_bytes(size_t bytes) override;

  bool guarded_;
  std::vector<GuardedBuffer> scratch_;
  std::vector<std::function<void()>> releases_;
};
