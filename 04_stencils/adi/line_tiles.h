// A sweep through tiles in shared memory. A block takes a few lines and moves along them, a tile at a time.
// All its threads carry the tile in and out, with neighbouring lanes on neighbouring addresses, whichever way
// the lines run. Only part 1 of the sweep is a recurrence; a rung supplies it as a struct with
//   static constexpr int lines, length, threads;       the sizes of the tile and the block
//   static void eliminate(Tile<lines, length>& tile);  part 1, called by the whole block
#pragma once

#include <cmath>

#include "adi.h"
#include "blocks/early_launch.h"
#include "blocks/warp.h"

namespace stencils {

struct Element {
  real x, a, b;
};

template <int lines, int length>
struct Tile {
  // The padding puts the 32 elements that a warp carries in from columns into different banks.
  Element elements[lines][length + warp_size / lines];

  // Index -1 of a line is the element before the tile, as part 1 has left it.
  __device__ Element* line(int index) { return &elements[index][1]; }
};

template <class Recurrence, bool along_rows>
__global__ static void __launch_bounds__(Recurrence::threads, 2) sweep(Adi p) {
  constexpr int lines = Recurrence::lines, length = Recurrence::length, threads = Recurrence::threads;
  constexpr int count = lines * length / threads;
  __shared__ Tile<lines, length> tile;

  // A thread carries `count` elements of one line, `apart` from each other.
  constexpr int apart = threads / lines;
  const int own_line = along_rows ? threadIdx.x / apart : threadIdx.x % lines;
  const int own = along_rows ? threadIdx.x % apart : threadIdx.x / lines;
  // Rows go from the last to the first, which are then still in the L2 cache when the columns begin.
  const int index = (along_rows ? gridDim.x - 1 - blockIdx.x : blockIdx.x) * lines + own_line;
  const int end = index < p.n ? p.n : 0;
  const auto address = [&](int i) { return along_rows ? index * p.n + i : i * p.n + index; };
  Element* const line = tile.line(own_line);

  Element coming[count];
  const auto load = [&](int start) {
#pragma unroll
    for (int k = 0; k < count; ++k) {
      const int i = start + own + k * apart;
      coming[k] = i < end ? Element{p.X[address(i)], p.A[address(i)], p.B[address(i)]} : Element{0, 0, 1};
    }
  };

  wait_for_earlier_kernels();
  load(0);
  for (int start = 0; start < p.n; start += length) {
    // An infinite b before the first element leaves that element as it is.
    if (own == apart - 1) line[-1] = start == 0 ? Element{0, 0, INFINITY} : line[length - 1];
#pragma unroll
    for (int k = 0; k < count; ++k) line[own + k * apart] = coming[k];
    __syncthreads();
    load(start + length);  // on its way while the recurrence runs
    Recurrence::eliminate(tile);
    __syncthreads();

    // Parts 2 and 3.
#pragma unroll
    for (int k = 0; k < count; ++k) {
      const int i = start + own + k * apart;
      if (i >= end) break;
      const Element here = line[i - start], before = line[i - start - 1];
      const bool is_last = i == p.n - 1;
      const real above = is_last ? here.x : here.x - before.x * before.a;
      const real below = is_last ? here.b : i == 0 ? 1 : along_rows ? before.b : here.b;
      p.X[address(i)] = above / below;
      p.B[address(i)] = here.b;
    }
    __syncthreads();
  }
}

template <class InRows, class InColumns = InRows>
void launch_sweeps(Adi p) {
  for (int t = 0; t < p.steps; ++t) {
    launch_early(sweep<InRows, true>, ceil_div(p.n, InRows::lines), InRows::threads, 0, nullptr, p);
    launch_early(sweep<InColumns, false>, ceil_div(p.n, InColumns::lines), InColumns::threads, 0, nullptr, p);
  }
}

}  // namespace stencils
