// What the runtime knows about one GPU.
#pragma once

#include <initializer_list>

#include "../common/basics/device.h"

// Clocks and modes left cudaDeviceProp in CUDA 13. Asked for as attributes, they are there in every version.
struct Gpu : cudaDeviceProp {
  explicit Gpu(int device) : cudaDeviceProp{}, number(device) {
    CUDA_CHECK(cudaGetDeviceProperties(this, device));
  }

  int attribute(cudaDeviceAttr which) const { return device_attribute(which, number); }
  double core_mhz() const { return attribute(cudaDevAttrClockRate) / 1e3; }
  double memory_mhz() const { return attribute(cudaDevAttrMemoryClockRate) / 1e3; }

  // FP32 units in a multiprocessor. No call tells this, so it is 0 for a chip that is not listed here.
  int cores_per_sm() const {
    const int capability = 10 * major + minor;
    for (const int known : {60, 70, 72, 75, 80}) {
      if (capability == known) return 64;
    }
    for (const int known : {50, 52, 53, 61, 62, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121}) {
      if (capability == known) return 128;
    }
    return 0;
  }

  int number;
};
