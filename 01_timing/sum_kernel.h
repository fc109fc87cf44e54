// The reading kernel of the occupancy and stride experiments.
#pragma once

#include <cstddef>

// Sums `count` floats that lie `stride` apart. A thread asks for `loads` of them before it waits for any.
template <int loads>
__global__ void sum_kernel(float* zeros, size_t count, size_t stride) {
  const size_t threads = size_t{gridDim.x} * blockDim.x;
  float sum = 0;
#pragma unroll 1
  for (size_t first = size_t{blockIdx.x} * blockDim.x + threadIdx.x; first < count;
       first += loads * threads) {
    float values[loads];
    for (int k = 0; k < loads; ++k) {
      const size_t i = first + k * threads;
      values[k] = i < count ? zeros[i * stride] : 0;
    }
    for (const float value : values) sum += value;
  }
  if (sum != 0) *zeros = sum;  // never true, but without it the compiler would drop the loads
}
