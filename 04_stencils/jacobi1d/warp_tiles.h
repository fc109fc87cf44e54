// Many steps of JACOBI1D in registers. A tile belongs to one warp, so it needs no barriers.
#pragma once

#include "../shared/in_place.h"
#include "../shared/plan.h"
#include "jacobi1d.h"
#include "ptx/dependent_launch.h"
#include "runs.h"

namespace stencils {

constexpr int warps_per_block = 4;  // one for each of an SM's schedulers

// Neighbouring cells have two of their three terms in common. Sharing those leaves two instructions a cell.
template <class Row, class Border>
__device__ __forceinline__ Row step(const Row& now, Border border) {
  Row next;
#pragma unroll
  for (int c = 0; c < Row::size; c += 2) {
    const real pair = fma(third, now[c], third * now[c + 1]);
    const real first = fma(third, left_of(now, c), pair), second = fma(third, right_of(now, c + 1), pair);
    next[c] = border.left(c) || border.right(c) ? now[c] : first;
    next[c + 1] = border.right(c + 1) ? now[c + 1] : second;
  }
  return next;
}

// Promising no more than one block an SM lets the compiler spend registers on keeping a lone warp busy.
template <int vecs, bool sticks_out, bool in_place>
__global__ static void __launch_bounds__(warps_per_block* warp_size, 1)
    advance_tiles(const real* from, real* to, const real* overlaps, Tiling tiles, int steps, Runs runs) {
  constexpr int columns = vecs * vec_size;
  const int index = blockIdx.x * warps_per_block + threadIdx.y;
  if (index >= tiles.count) return;
  const TileRange tile = tiles[index];
  // The remainder tells the compiler how small a lane's number is, which spares it most of the indexing.
  const int lane = threadIdx.x % warp_size, n = tiles.extent;

  // A lane computes on neighbouring cells, but memory is coalesced only if it carries every 32nd. So the tile
  // comes and goes through shared memory, where a spare Vec puts the lanes' rows into different banks.
  __shared__ Vec<real, columns + vec_size> shared_rows[warps_per_block][warp_size];
  Vec<real, columns + vec_size>* const rows = shared_rows[threadIdx.y];
  const auto carried = [&](int k) -> real& {
    return rows[k * warp_size / columns + lane / columns][k * warp_size % columns + lane % columns];
  };

  griddepcontrol_wait();
#pragma unroll
  for (int k = 0, j = tile.first + lane; k < columns; ++k, j += warp_size)
    carried(k) = !sticks_out || j < n
                     ? (in_place && !tile.keeps(j) ? overlaps : from)[in_place ? max(j, tile.halo_from) : j]
                     : 0;
  __syncwarp();
  Vec<real, columns> cells = load_vec<columns>(rows[lane].at);

  const Border<1, columns, false, sticks_out> border(0, tile.first + lane * columns, 1, n);
  // Runs pay where a lane has many cells and a pass several steps. The ordinary steps do what they leave.
  const bool is_inner = index > 0 && index < tiles.count - 1;
  int t = vecs > 4 && steps > 4 && is_inner ? runs.advance(cells) : 0;
  // Within a group, one step's shuffles travel while the rest of the step before is worked out.
  constexpr int group = vecs > 4 ? 2 : 8;
#pragma unroll 1
  for (; t + group <= steps; t += group) {
#pragma unroll
    for (int k = 0; k < group; ++k) cells = step(cells, border);
  }
#pragma unroll 1
  for (; t < steps; ++t) cells = step(cells, border);

  store_vec(rows[lane].at, cells);
  __syncwarp();
#pragma unroll
  for (int k = 0, j = tile.first + lane; k < columns; ++k, j += warp_size) {
    if (tile.keeps(j)) to[j] = carried(k);
  }
}

// A launch for each pass. An array that is shorter than a tile has a plan only if the tile may stick out.
template <int vecs, bool sticks_out = false>
std::optional<Plan> in_warp_tiles(const char* name, Jacobi1d p) {
  constexpr int columns = vecs * vec_size, size = columns * warp_size;
  if (p.n < size && !sticks_out) return {};
  const auto tiles_of = [=](Passes passes) {
    return Tiling(p.n, size, p.n <= size ? 0 : round_up(passes.longest(), vec_size));
  };

  // Each of an SM's schedulers takes one tile at a time.
  const int schedulers = warps_per_block * device_attribute(cudaDevAttrMultiProcessorCount);
  const auto microseconds = [=](Passes passes) {
    const double step_us = columns * tuned("jacobi1d.cell_us") + tuned("jacobi1d.shuffles_us");
    const double steps = p.steps + passes.count * tuned("jacobi1d.load_store_steps");
    const int launches = passes.in_place() ? 3 : passes.count;  // saving the overlaps takes as long as two
    return ceil_div(tiles_of(passes).count, schedulers) * steps * step_us +
           launches * tuned("jacobi1d.launch_us");
  };
  const Passes passes = quickest_passes(p.steps, p.n <= size ? p.steps : size * 7 / 16, microseconds).first;
  const Tiling tiles = tiles_of(passes);
  const auto kernel = passes.in_place() && p.n > size ? advance_tiles<vecs, false, true>
                                                      : advance_tiles<vecs, sticks_out, false>;

  const auto job = [=] {
    real* const buffers[] = {p.A, p.B};
    // As a grid, the array is a single row, which needs no pitch.
    if (passes.in_place()) save_overlaps<1>({1, p.n, {{{p.A}, 0}, {{p.B}, 0}}}, {{1, 1, 0}, tiles});
    for (int pass = 0; pass < passes.count; ++pass) {
      real* const to = buffers[passes.in_place() ? 0 : 1 - pass % 2];
      launch_dependent(kernel, ceil_div(tiles.count, warps_per_block), dim3(warp_size, warps_per_block), 0,
                       nullptr, buffers[pass % 2], to, p.B, tiles, passes.steps_in(pass),
                       Runs(passes.steps_in(pass)));
    }
  };
  return Plan{{name, [=] { return microseconds(passes); }}, [=] { return job; }};
}

}  // namespace stencils
