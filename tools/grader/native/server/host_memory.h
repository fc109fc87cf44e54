// Every way in which data passes between the device and a submission's host code. All of it is counted here.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdlib>
#include <memory>
#include <optional>

#include "../channel.h"

// Counts since the last call. Pinned and managed memory counts in both directions, at least at its size.
HostShare take_host_share();

// Pinned and managed memory stays in the server, and the runner borrows copies of its pages.
void share_with_runner(void* memory, size_t bytes);
void* stop_sharing(void* memory);  // gives it back, to be freed
void lend_page(Message& call, Message& result);
void take_page_back(Message& call);

// A copy of rows that the runner has asked for. A side that lies in its own memory gets a buffer here.
class Copy {
 public:
  struct Side {
    void* address;
    size_t pitch = 0;
  };
  static const Side variable;  // on the device, where CUDA finds it by its symbol

  Copy(Side to, Side from, size_t width, size_t height, cudaMemcpyKind kind,
       std::optional<cudaStream_t> stream = std::nullopt);

  // What to tell CUDA.
  void* to() const { return to_.here; }
  void* from() const { return from_.here; }
  cudaMemcpyKind kind() const;

  // Given what CUDA returned, hands the runner its bytes.
  cudaError_t finish(cudaError_t error) const;

 private:
  enum class Place { device, shared, runner };

  struct Located {
    Side side;
    size_t span;  // from its first byte to its last
    Place place;
    void* here;
    std::unique_ptr<char, decltype(&std::free)> buffer{nullptr, std::free};
  };

  Located locate(Side side) const;
  void count() const;

  size_t width_, height_;
  cudaMemcpyKind kind_;
  std::optional<cudaStream_t> stream_;
  Located to_, from_;
  bool source_is_missing_ = false;
};
