// A first kernel, launched in the shape that just fills this GPU. The goal and hints are in ../README.md.
#include <cuda_runtime.h>

#include <cstdio>

constexpr bool started = true;

constexpr int threads_per_block = 256;

// How many blocks give every SM as many threads as it can hold?
int blocks_to_fill(const cudaDeviceProp& gpu) {
  return gpu.multiProcessorCount * (gpu.maxThreadsPerMultiProcessor / threads_per_block);
}

// x[i] += i for every i below n, with a grid of any size.
__global__ void add_index(int n, float* x) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) x[i] += i;
}

int main() {
  if (!started) {
    std::puts("todo");
    return 0;
  }
  const int n = 1000000;
  cudaDeviceProp gpu;
  float* x = nullptr;
  float last = 0;
  if (cudaGetDeviceProperties(&gpu, 0) == cudaSuccess && cudaMalloc(&x, n * sizeof(float)) == cudaSuccess) {
    cudaMemset(x, 0, n * sizeof(float));
    add_index<<<blocks_to_fill(gpu), threads_per_block>>>(n, x);
    cudaMemcpy(&last, x + n - 1, sizeof last, cudaMemcpyDeviceToHost);
    cudaFree(x);
    std::printf("%d blocks; the last element is %.0f, and should be %d\n", blocks_to_fill(gpu), last, n - 1);
  }
  const cudaError_t error = cudaGetLastError();
  if (error != cudaSuccess) std::puts(cudaGetErrorString(error));
  return error == cudaSuccess && last == n - 1 ? 0 : 1;
}
