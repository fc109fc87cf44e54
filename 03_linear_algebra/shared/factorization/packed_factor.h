// A copy of a factor, through which blocks hand finished values to each other within a launch. It starts full
// of the sentinel of device/grid_sync.h, so each value is its own flag.
#pragma once

#include "tile.h"

// A line is a row of L or a column of U. Each band of 64 lines is [step][line], and a stage is 64 steps.
template <class T>
struct PackedFactor {
  T* values;
  int stages;       // of a whole band
  bool triangular;  // band k ends with stage k
  int first = 0;    // the bands and stages before this one are passed over

  __host__ __device__ size_t start_of(int band) const {
    const size_t short_bands = triangular ? min(band, stages) : 0;
    return (static_cast<size_t>(band) * stages - short_bands * (2 * stages - 1 - short_bands) / 2) *
           tile_area;
  }

  __device__ T* tile(int band, int stage) const {
    return values + start_of(first + band) + (first + stage) * tile_area;
  }
};

// A NaN that looks like the sentinel becomes another NaN.
template <class T>
__device__ __forceinline__ void publish(volatile T* place, T value) {
  if constexpr (sizeof(T) == 4) *place = __uint_as_float(min(upper_bits(value), sentinel - 1));
  if constexpr (sizeof(T) == 8) *place = upper_bits(value) == sentinel ? T{NAN} : value;
}

// Deeper slabs of steps take fewer barriers, but a reader lags a whole slab behind the writer.
constexpr int slab = 16;

// Brings a band to shared memory. The next slab is on its way to registers while the block works on this one.
template <class T>
struct SlabLoader {
  static constexpr int apart = tile_threads * Vec<T>::size, count = slab * tile_size / apart;

  T* band;
  Incoming<T, count> next = {};

  __device__ __forceinline__ void load() { next.look(band + threadIdx.x * Vec<T>::size, apart); }

  // Once it has come, this stores the slab and moves on.
  __device__ __forceinline__ void store(SharedRow<T>* to) {
    const unsigned place = threadIdx.x * Vec<T>::size;
#pragma unroll
    for (int v = 0; v < count; ++v)
      store_vec(&to[place / tile_size + v * (apart / tile_size)][place % tile_size], next.words[v]);
    band += slab * tile_size;
  }
};
