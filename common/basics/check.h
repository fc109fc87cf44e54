// CUDA calls report trouble through their return value, and are silent if nobody looks. CUDA_CHECK looks.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <exception>

class CudaError : public std::exception {
 public:
  CudaError(cudaError_t error, const char* call, const char* file, int line) : code(error) {
    std::snprintf(message_, sizeof message_, "%s:%d: %s (%s) from %s", file, line, cudaGetErrorString(error),
                  cudaGetErrorName(error), call);
  }
  const char* what() const noexcept override { return message_; }

  cudaError_t code;

 private:
  char message_[512];  // not a std::string, whose header would slow the compilation of every kernel
};

inline void throw_on_cuda_error(cudaError_t error, const char* call, const char* file, int line) {
  if (error != cudaSuccess) throw CudaError(error, call, file, line);
}

// A launch returns nothing: follow it with CUDA_CHECK(cudaGetLastError()).
#define CUDA_CHECK(...) throw_on_cuda_error((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
