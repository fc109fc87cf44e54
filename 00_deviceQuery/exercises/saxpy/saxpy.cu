// SAXPY from start to end: allocation, copies, a launch and error checks. The hints are in ../README.md.
#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

constexpr bool started = false;  // make this true to start

// Your kernel goes here.

// y = a x + y on the GPU, for x and y in host memory. Returns the first error of any CUDA call.
cudaError_t saxpy(int n, float a, const float* x, float* y) {
  y[n - 1] += a * x[n - 1];  // replace this: it is one element, and on the CPU
  return cudaSuccess;
}

int main() {
  if (!started) {
    std::puts("todo");
    return 0;
  }
  const int n = 1000;
  std::vector<float> x(n, 3), y(n, 1);
  const cudaError_t error = saxpy(n, 2, x.data(), y.data());
  std::printf("%s; the last element is %g, and should be 7\n", cudaGetErrorString(error), y.back());
  return error == cudaSuccess && y.back() == 7 ? 0 : 1;
}
