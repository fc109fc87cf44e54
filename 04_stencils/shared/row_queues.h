// The shared memory through which a strip's rows come in, pass from warp to warp, and go out.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "grid.h"

namespace stencils {

// A few neighbouring rows of a strip, with all their fields.
template <class Shape, int fields>
class Batch {
 public:
  // A lane's cells of row r.
  __device__ __forceinline__ void read(int r, typename Shape::Row (&row)[fields]) const {
    for_own_vecs([&](int f, int c, int place) { store_vec(&row[f][c], load_vec(&cells_[r][f][place])); });
  }

  __device__ __forceinline__ void write(int r, const typename Shape::Row (&row)[fields]) {
    for_own_vecs([&](int f, int c, int place) { store_vec(&cells_[r][f][place], load_vec(&row[f][c])); });
  }

  // The whole block starts to copy the rows from i on. Row `last` stands in for those below it.
  template <int unit>
  __device__ __forceinline__ void load(Fields<fields> from, int i, int last, TileRange columns) {
    const int r = moved_row();
    if (r >= Shape::rows) return;
    for_moved_units<unit>([&](int /*k*/, int f, int first, int offset) {
      const real* const cell = from.cell(f, min(i + r, last), columns.first + first) + offset;
      __pipeline_memcpy_async(&cells_[r][f][swizzled(first) + offset], cell, unit * sizeof(real));
    });
  }

  // The whole block stores what is kept of them.
  template <int unit>
  __device__ __forceinline__ void store(Fields<fields> to, int i, TileRange rows, TileRange columns) const {
    const int r = moved_row();
    if (r >= Shape::rows || !rows.keeps(i + r)) return;
    Vec<real, unit> values[fields * Shape::columns / row_warps / unit];
    for_moved_units<unit>([&](int k, int f, int first, int offset) {
      values[k] = load_vec<unit>(&cells_[r][f][swizzled(first) + offset]);
    });
    for_moved_units<unit>([&](int k, int f, int first, int offset) {
      real* const cell = to.cell(f, i + r, columns.first + first) + offset;
      if (columns.keeps(columns.first + first + offset)) store_vec(cell, values[k]);
    });
  }

 private:
  // With two Vecs each, the lanes would use only half of the banks, twice. So in every second run of eight
  // Vecs, neighbours change places.
  __device__ static unsigned swizzled(unsigned column) {
    return Shape::vecs == 2 ? column ^ (column / 8 & vec_size) : column;
  }

  template <class Move>
  __device__ __forceinline__ static void for_own_vecs(Move move) {
#pragma unroll
    for (int k = 0; k < fields * Shape::vecs; ++k) {
      const int c = k % Shape::vecs * vec_size;
      move(k / Shape::vecs, c, swizzled(threadIdx.x * Shape::columns + c));
    }
  }

  // To and from global memory, each row has a few warps. Their threads take turns along it, a `unit` of
  // values at a time: 16 bytes, or one value if the rows are not aligned.
  static constexpr int row_warps = Shape::warps / Shape::rows;
  __device__ static int moved_row() { return threadIdx.y / row_warps; }

  template <int unit, class Move>
  __device__ __forceinline__ static void for_moved_units(Move move) {
    constexpr int apart = row_warps * warp_size * unit;
    const unsigned first = (threadIdx.y % row_warps * warp_size + threadIdx.x) * unit;
#pragma unroll
    for (int k = 0; k < fields * Shape::width / apart; ++k) move(k, k % fields, first, k / fields * apart);
  }

  alignas(Vec<>) real cells_[Shape::rows][fields][Shape::width];
};

// A warp fills one batch while the next reads the other. Memory is slow, so the first warp's queue is longer.
template <class Shape, int fields>
class RowQueues {
 public:
  static constexpr int ahead = 3;  // so many batches are on their way from memory

  // Where a batch waits for that warp. After the last warp comes the way out.
  __device__ Batch<Shape, fields>& before(int warp, unsigned batch) {
    return batches_[warp == 0 ? batch % (ahead + 1) : ahead - 1 + 2 * warp + batch % 2];
  }

 private:
  Batch<Shape, fields> batches_[ahead + 1 + 2 * Shape::warps];
};

}  // namespace stencils
