// From a thread's sums to the result in memory: alpha and beta, ragged edges, and the mirrored triangle.
#pragma once

#include "blocks/product/run.h"
#include "blocks/product/schedule.h"

struct Place {
  int row, column;  // within a tile
};

// All the loads of a batch come before its stores. The compiler cannot arrange that, as it must assume that a
// store may change what the next load reads, and each load would wait for memory in turn.
//
// This is the common case: every run is inside the result, and aligned.
template <int count, int length, class Where>
__device__ __forceinline__ void write_runs(real* corner, int stride, real alpha, real beta,
                                           const Run<length> (&sums)[count], Where where) {
  constexpr int batch = count * length <= 32 ? count : 32 / length;
  const auto address = [&](int r) {
    return reinterpret_cast<Run<length>*>(corner + where(r).row * stride + where(r).column);
  };
#pragma unroll
  for (int first = 0; first < count; first += batch) {
    Run<length> old[batch] = {};
    if (beta != 0) {
#pragma unroll
      for (int r = 0; r < batch; ++r) old[r] = *address(first + r);
    }
#pragma unroll
    for (int r = 0; r < batch; ++r) {
#pragma unroll
      for (int e = 0; e < length; ++e) old[r].at[e] = alpha * sums[first + r].at[e] + beta * old[r].at[e];
      *address(first + r) = old[r];
    }
  }
}

// Any other case, a value at a time. With `mirrored`, (i, j) goes to c[j][i].
template <int count, int length, class Where>
__device__ __forceinline__ void write_values(const Product& p, const Task& task, bool mirrored,
                                             const Run<length> (&sums)[count], Where where) {
  constexpr int batch = count * length <= 16 ? count * length : 16;
  const int down = mirrored ? 1 : p.c_stride, across = mirrored ? p.c_stride : 1;
  real* const corner = p.c + task.top * down + task.left * across;
  const int rows = p.m - task.top, columns = p.n - task.left;
  const int diagonal = task.top - task.left;  // column - row there
  const int lowest = p.is_symmetric() ? diagonal + mirrored : -rows;

  const auto place = [&](int v) {
    return Place{where(v / length).row, where(v / length).column + v % length};
  };
  const auto wanted = [&](Place at) {
    return at.row < rows && at.column < columns && at.column - at.row >= lowest;
  };
#pragma unroll
  for (int first = 0; first < count * length; first += batch) {
    real old[batch];
#pragma unroll
    for (int v = 0; v < batch; ++v) {
      const Place at = place(first + v);
      old[v] = p.beta != 0 && wanted(at) ? corner[at.row * down + at.column * across] : 0;
    }
#pragma unroll
    for (int v = 0; v < batch; ++v) {
      const Place at = place(first + v);
      const real value = p.alpha * sums[(first + v) / length].at[v % length] + p.beta * old[v];
      if (wanted(at))
        corner[at.row * down + at.column * across] =
            p.unit_diagonal && at.column - at.row == diagonal ? 1 : value;
    }
  }
}

// Writes a thread's share of a task. where(r) is the place of sums[r] in the tile.
template <int count, int length, class Where>
__device__ __forceinline__ void write_sums(const Product& p, const Schedule& schedule, const Task& task,
                                           const Run<length> (&sums)[count], Where where) {
  const bool partial = task.partial_sums != nullptr;
  const bool on_diagonal = task.left - task.top < schedule.tile_rows && (p.is_symmetric() || p.unit_diagonal);
  const bool plain = p.m - task.top >= schedule.tile_rows && p.n - task.left >= schedule.tile_columns &&
                     !on_diagonal && Run<length>::fits(p.c, p.c_stride);
  if (partial || plain) {
    write_runs(partial ? task.partial_sums : p.c + task.top * p.c_stride + task.left,
               partial ? schedule.tile_columns : p.c_stride, partial ? 1 : p.alpha, partial ? 0 : p.beta,
               sums, where);
  }
  if (partial) return;
#pragma unroll 1
  for (int side = plain ? 1 : 0; side < (p.is_symmetric() ? 2 : 1); ++side)
    write_values(p, task, side == 1, sums, where);
}
