// A timing to put right. The goal and hints are in ../README.md.
#include <cuda_runtime.h>

#include <cstdio>
#include <functional>
#include <vector>

constexpr bool started = true;

// How long the GPU takes over one warm launch(), without the upload() that must come first.
float kernel_milliseconds(const std::function<void()>& upload, const std::function<void()>& launch) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);

  upload();
  launch();  // the first launch also loads the kernel
  cudaEventRecord(start);
  launch();
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);

  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  return milliseconds;
}

__global__ void twice(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
}

int main() {
  if (!started) {
    std::puts("todo");
    return 0;
  }
  const int n = 1 << 24;
  const size_t bytes = n * sizeof(float);
  const std::vector<float> values(n, 1);
  float* x = nullptr;
  if (cudaMalloc(&x, 2 * bytes) == cudaSuccess) {
    const float milliseconds =
        kernel_milliseconds([&] { cudaMemcpy(x, values.data(), bytes, cudaMemcpyHostToDevice); },
                            [&] { twice<<<n / 256, 256>>>(n, x, x + n); });
    std::printf("%.3f ms to move %zu MB\n", milliseconds, 2 * bytes / 1000000);
    cudaFree(x);
  }
  const cudaError_t error = cudaGetLastError();
  if (error != cudaSuccess) std::puts(cudaGetErrorString(error));
  return error == cudaSuccess ? 0 : 1;
}
