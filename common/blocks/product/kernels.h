// The product kernels that a Multiplier chooses from.
#pragma once

#include "blocks/product/schedule.h"

struct Resources {
  cudaStream_t stream;
  int sms;
  char* split;  // room for split operands
};

// Which operands a launch first converts into scratch memory (see split_format.h).
enum class Presplit { none, b, both };

struct ProductKernel {
  Costs costs;
  Presplit presplit;
  void (*launch)(const Product&, const Schedule&, const Resources&);
  void (*prepare)() = [] {};  // once, before the first launch
};

extern const ProductKernel fma_large, fma_small;         // fma.cu
extern const ProductKernel tf32_small;                   // tf32.cu
extern const ProductKernel mma_large;                    // mma.cu
extern const ProductKernel hopper_large, hopper_narrow;  // hopper.cu
