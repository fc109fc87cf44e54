// A first kernel, launched in the shape that just fills this GPU. The goal and hints are in ../README.md.
#include <cuda_runtime.h>

#include <cstdio>

constexpr bool started = false;  // make this true to start

constexpr int threads_per_block = 256;

// How many blocks give every SM as many threads as it can hold?
int blocks_to_fill(const cudaDeviceProp& gpu) {
  return gpu.multiProcessorCount;  // too few
}

// x[i] += i for every i below n, with a grid of any size.
__global__ void add_index(int n, float* x) {
  if (n > 0 && threadIdx.x == 1) x[1] += 1;  // only one element, and every block does it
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
