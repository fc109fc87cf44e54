// A two-dimensional tile in a block's registers. Each thread holds a patch of a few rows and columns. A
// warp's 32 patches lie side by side, as wide as the tile, and the warps lie one below the other.
//
// A stencil is a struct that advances a patch:
//   static constexpr int fields;               how many arrays it updates
//   static constexpr int transfer_steps;       how many steps take as long as moving a cell in and out of
//   memory void step(cells, edges, border, t) const;  step t, on cells[field][row][column]
#pragma once

#include "blocks/stencil/row.h"

namespace stencils {

// A patch has so many rows, each of so many packs. A block has at most so many warps, and the compiler must
// leave registers for so many blocks on an SM.
template <int rows_, int packs_, int warps_, int blocks_per_sm_ = 1>
struct Shape {
  static constexpr int rows = rows_, packs = packs_, warps = warps_, blocks_per_sm = blocks_per_sm_;
  static constexpr int columns = packs * pack_size, width = columns * warp_size;
};

// Rows that pass between neighbouring warps, through shared memory. A barrier must lie between sending and
// receiving, and another before the next sending. The outermost warps receive zeros, into the halo.
template <int packs>
class Edges {
 public:
  static constexpr int slot = packs * warp_size;

  // Two slots for each warp, and one at each end.
  __host__ __device__ static constexpr int packs_for(int warps) { return (2 * warps + 2) * slot; }

  __device__ explicit Edges(Pack* shared) : mine_(&shared[(2 * threadIdx.y + 1) * slot + threadIdx.x]) {
    if (threadIdx.y == 0) write(mine_ - slot, {});
    if (threadIdx.y == blockDim.y - 1) write(mine_ + 2 * slot, {});
  }

  __device__ void send_up(const Row<packs>& row) const { write(mine_, row); }
  __device__ void send_down(const Row<packs>& row) const { write(mine_ + slot, row); }
  __device__ Row<packs> from_above() const { return read(mine_ - slot); }
  __device__ Row<packs> from_below() const { return read(mine_ + 2 * slot); }

  // The warp's row, dealt out to the lanes like cards. A row that is not aligned must be stored a value at a
  // time, and this way each of those stores still fills whole sectors.
  __device__ Row<packs> dealt_out(const Row<packs>& row) const {
    static_assert(packs == 1);
    send_up(row);
    __syncwarp();
    const auto* const values = reinterpret_cast<const real*>(mine_ - threadIdx.x);
    Row<packs> dealt;
#pragma unroll
    for (int k = 0; k < pack_size; ++k) dealt[k] = values[threadIdx.x + k * warp_size];
    __syncwarp();
    return dealt;
  }

 private:
  __device__ static void write(Pack* to, const Row<packs>& row) {
#pragma unroll
    for (int k = 0; k < packs; ++k) to[k * warp_size] = row.pack[k];
  }

  __device__ static Row<packs> read(const Pack* from) {
    Row<packs> row;
#pragma unroll
    for (int k = 0; k < packs; ++k) row.pack[k] = from[k * warp_size];
    return row;
  }

  Pack* mine_;
};

// Which cells of a patch lie on the grid's border. Unless the tile sticks out of the grid, only the patch's
// outermost cells can, and the compiler drops the test for all others.
template <int rows, int columns, bool sticks_out>
class Border {
 public:
  // For the patch that starts at cell (i, j) of the grid.
  __device__ Border(int i, int j, int height, int width)
      : i_(i), j_(j), last_row_(height - 1 - i), last_column_(width - 1 - j) {}

  __device__ bool top(int r) const { return r == 0 && i_ == 0; }
  __device__ bool left(int c) const { return c == 0 && j_ == 0; }
  __device__ bool bottom(int r) const { return (sticks_out || r == rows - 1) && r == last_row_; }
  __device__ bool right(int c) const { return (sticks_out || c == columns - 1) && c == last_column_; }

 private:
  int i_, j_, last_row_, last_column_;
};

}  // namespace stencils
