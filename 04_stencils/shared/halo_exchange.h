// The halo exchange: how the outermost cells of a patch reach the neighbouring threads.
//
// Two neighbours share one slot in shared memory. One of them sends, and after a barrier the other receives
// and may answer in the same slot. What a thread with no neighbour receives spoils only the tile's halo.
#pragma once

#include "patch.h"

namespace stencils {

// A slot of n values. Its 16-byte parts lie `apart`, so that neighbouring threads use neighbouring banks.
template <int n>
__device__ void write_slot(Vec<>* slot, int apart, const Vec<real, n>& values) {
#pragma unroll
  for (int k = 0; k < n / vec_size; ++k) slot[k * apart] = load_vec(&values[k * vec_size]);
}

template <int n>
__device__ Vec<real, n> read_slot(const Vec<>* slot, int apart) {
  Vec<real, n> values;
#pragma unroll
  for (int k = 0; k < n / vec_size; ++k) store_vec(&values[k * vec_size], slot[k * apart]);
  return values;
}

// Rows go up and down through shared memory. Columns go by shuffle, so a row of threads must lie in one warp.
class HaloExchange {
 public:
  static constexpr bool sides_in_shared = false;

  // The shared memory for a block of `across` by `down` threads.
  static constexpr int vecs_for(int across, int down) { return (down + 1) * across; }

  __device__ HaloExchange(Vec<>* shared, int across)
      : above_(&shared[threadIdx.y * across + threadIdx.x]), across_(across) {
    if (threadIdx.y == 0) send_up({});
    if (threadIdx.y == blockDim.y - 1) send_down({});
  }

  __device__ void send_up(const Vec<>& row) const { write_slot(above_, across_, row); }
  __device__ void send_down(const Vec<>& row) const { write_slot(above_ + across_, across_, row); }
  __device__ Vec<> from_above() const { return read_slot<vec_size>(above_, across_); }
  __device__ Vec<> from_below() const { return read_slot<vec_size>(above_ + across_, across_); }

  __device__ void send_left(const Vec<>* /*patch*/) const {}
  __device__ void send_right(const Vec<>* /*patch*/) const {}
  __device__ real left(const Vec<>* patch, int r, int c) const { return left_of(patch[r], c); }
  __device__ real right(const Vec<>* patch, int r, int c) const { return right_of(patch[r], c); }

 private:
  Vec<>* above_;
  int across_;
};

// Columns go through shared memory too. That is twice a shuffle's work, but allows rows of any length.
template <int rows, int most_threads>
class SharedSidesExchange : public HaloExchange {
  static constexpr int apart = most_threads + 1, side_vecs = rows / vec_size * apart;

 public:
  static constexpr bool sides_in_shared = true;

  static constexpr int vecs_for(int across, int down) {
    return side_vecs + HaloExchange::vecs_for(across, down);
  }

  __device__ SharedSidesExchange(Vec<>* shared, int across)
      : HaloExchange(shared + side_vecs, across), left_(&shared[threadIdx.y * across + threadIdx.x]) {
    if (left_ == shared) write_slot(left_, apart, Vec<real, rows>{});
  }

  __device__ void send_left(const Vec<>* patch) const { write_slot(left_, apart, column(patch, 0)); }
  __device__ void send_right(const Vec<>* patch) const {
    write_slot(left_ + 1, apart, column(patch, vec_size - 1));
  }
  __device__ real left(const Vec<>* patch, int r, int c) const {
    return c > 0 ? patch[r][c - 1] : read_slot<rows>(left_, apart)[r];
  }
  __device__ real right(const Vec<>* patch, int r, int c) const {
    return c + 1 < vec_size ? patch[r][c + 1] : read_slot<rows>(left_ + 1, apart)[r];
  }

 private:
  __device__ static Vec<real, rows> column(const Vec<>* patch, int c) {
    Vec<real, rows> values;
#pragma unroll
    for (int r = 0; r < rows; ++r) values[r] = patch[r][c];
    return values;
  }

  Vec<>* left_;
};

}  // namespace stencils
