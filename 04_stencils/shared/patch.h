// A tile in a block's registers. Each thread holds a patch: a few rows, each of them a Vec. The patches lie
// as the threads do, with threadIdx.x across and threadIdx.y down.
//
// A stencil is a struct that advances a patch:
//   static constexpr int fields;              how many arrays it updates
//   static constexpr bool any_width;          whether its step can use SharedSidesExchange
//   static constexpr bool plain_pays;         whether a kernel without the rare cases is the faster one
//   static constexpr const char* cell_cost;   the tuned constant for the time of one update
//   void step(cells, halo, border, t) const;  step t, on cells[field][row][column]
#pragma once

#include "device/vec.h"
#include "device/warp.h"

namespace stencils {

// A patch, or a strip's batch, has so many rows of so many Vecs a thread. A block has at most so many warps.
template <int rows_, int vecs_, int warps_>
struct Shape {
  static constexpr int rows = rows_, vecs = vecs_, warps = warps_, threads = warps * warp_size;
  static constexpr int columns = vecs * vec_size;
  static constexpr int width = columns * warp_size;  // of a warp's patches, side by side
  using Row = Vec<real, columns>;
};

// The neighbours of row[c]. At its ends they come from the next lane, so the whole warp must call these.
template <int n>
__device__ __forceinline__ real left_of(const Vec<real, n>& row, int c) {
  return c > 0 ? row[c - 1] : __shfl_up_sync(all_lanes, row[n - 1], 1);
}

template <int n>
__device__ __forceinline__ real right_of(const Vec<real, n>& row, int c) {
  return c + 1 < n ? row[c + 1] : __shfl_down_sync(all_lanes, row[0], 1);
}

// Which cells of a patch lie on the grid's border. Unless the tile sticks out of the grid, below or beside
// it, only the patch's outermost cells can, and the compiler drops the test for all others.
template <int rows, int columns, bool sticks_out_below, bool sticks_out_beside>
class Border {
 public:
  // For the patch that starts at cell (i, j) of the grid.
  __device__ Border(int i, int j, int height, int width)
      : i_(i), j_(j), last_row_(height - 1 - i), last_column_(width - 1 - j) {}

  __device__ bool top(int r) const { return r == 0 && i_ == 0; }
  __device__ bool left(int c) const { return c == 0 && j_ == 0; }
  __device__ bool bottom(int r) const { return (sticks_out_below || r == rows - 1) && r == last_row_; }
  __device__ bool right(int c) const { return (sticks_out_beside || c == columns - 1) && c == last_column_; }

 private:
  int i_, j_, last_row_, last_column_;
};

}  // namespace stencils
