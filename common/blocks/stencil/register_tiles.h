// Many steps a launch: a block loads a tile into its registers, takes the steps there, and stores what the
// halo has left. patch.h says how the tile is laid out, and what a stencil must provide.
#pragma once

#include <cmath>

#include "blocks/early_launch.h"
#include "blocks/stencil/grid.h"

namespace stencils {

// A narrow grid would leave most lanes idle, so a block takes several of its tiles, side by side. They do not
// disturb each other, since nothing crosses the grid's border.
__host__ __device__ inline int lanes_per_tile(int width) {
  return width < warp_size * pack_size ? ceil_div(width, pack_size) : warp_size;
}
inline int blocks_for(Tiles tiles) {
  return ceil_div(tiles.count(), warp_size / lanes_per_tile(tiles.across.extent));
}

template <class Shape, bool sticks_out, class Stencil, int fields = Stencil::fields>
__global__ static void __launch_bounds__(Shape::warps* warp_size, Shape::blocks_per_sm)
    advance_tiles(Stencil stencil, Fields<fields> from, Fields<fields> to, Tiles tiles, bool aligned,
                  bool backwards, int first_step, int steps) {
  static_assert(Shape::packs == 1, "a warp reads and writes a row in one piece");
  extern __shared__ Pack shared_packs[];
  const int height = tiles.down.extent, width = tiles.across.extent;
  const int lanes = sticks_out ? lanes_per_tile(width) : warp_size, side_by_side = warp_size / lanes;
  const int block = backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  const int group = sticks_out ? threadIdx.x / lanes : 0, tile = block * side_by_side + group;
  const bool idle = sticks_out && (group == side_by_side || tile >= tiles.count());
  const Span rows = tiles.down[idle ? 0 : tile / tiles.across.count],
             columns = tiles.across[tile % tiles.across.count];
  const int i = rows.first + threadIdx.y * Shape::rows;
  const int j = idle ? width : columns.first + (threadIdx.x - group * lanes) * pack_size;
  wait_for_earlier_kernels();

  Row<1> cells[fields][Shape::rows] = {};
#pragma unroll
  for (int r = 0; r < Shape::rows; ++r) {
    if (sticks_out && i + r >= height) continue;
#pragma unroll
    for (int f = 0; f < fields; ++f) {
      const real* const line = &from.at[f][(i + r) * width];
      cells[f][r].pack[0] = load_ragged(line + j, sticks_out ? width - j : pack_size, aligned);
    }
  }

  const Edges<1> edges(shared_packs);
  const Border<Shape::rows, Shape::columns, sticks_out> border(i, j, height, width);
#pragma unroll 1
  for (int t = first_step; t < first_step + steps; ++t) stencil.step(cells, edges, border, t);

  const auto store_rows = [&](auto store) {
#pragma unroll
    for (int r = 0; r < Shape::rows; ++r) {
#pragma unroll
      for (int f = 0; f < fields; ++f) {
        store(cells[f][r], to.at[f] + (ptrdiff_t{i} + r) * width, rows.keeps(i + r));
      }
    }
  };
  if (aligned) {
    store_rows([&](const Row<1>& row, real* line, bool kept) {
      if (kept && columns.keeps(j)) store_pack(line + j, row.pack[0]);
    });
  } else if (lanes < warp_size) {
    store_rows([&](const Row<1>& row, real* line, bool kept) {
      if (kept) store_ragged(line + j, row.pack[0], width - j, false);
    });
  } else {
    __syncthreads();  // the edges are free again
    store_rows([&](const Row<1>& row, real* line, bool kept) {
      const Row<1> dealt = edges.dealt_out(row);
#pragma unroll
      for (int k = 0; k < pack_size; ++k) {
        const int column = columns.first + threadIdx.x + k * warp_size;
        if (kept && columns.keeps(column)) line[column] = dealt[k];
      }
    });
  }
}

// How tall the tiles are, how long the passes, and the estimated time, in steps of one warp.
struct TilePlan {
  int warps;
  Passes passes;
  double time;
};

template <class Shape, class Stencil>
TilePlan plan_register_tiles(const Grid<Stencil::fields>& grid, int steps) {
  const int most_warps = std::min(Shape::warps, ceil_div(grid.height, Shape::rows));
  if (grid.height <= most_warps * Shape::rows && grid.width <= Shape::width)
    return {most_warps, {steps, 1}, 0};

  const int sms = device_attribute(cudaDevAttrMultiProcessorCount);
  const auto plan_for = [&](int warps) {
    // The busiest SM decides, and its four schedulers share the warps. Its blocks hide each other's waits for
    // memory only in part.
    const auto time_of = [&](int length) {
      constexpr int launch = 100;
      const int waves = ceil_div(blocks_for(Tiles::of<Shape>(grid, warps, length)), sms);
      return launch +
             std::hypot(1.0 * round_up(waves * warps, 4) * length, transfer_time<Shape, Stencil>(grid) / sms);
    };
    // A halo must leave something to keep, unless the tile is as tall as the grid.
    const int height = warps * Shape::rows;
    const int longest = (grid.height <= height ? Shape::width : std::min(height, Shape::width)) * 3 / 8;
    const Passes passes = quickest_passes(steps, longest, time_of);
    return TilePlan{warps, passes, passes.count * time_of(passes.longest())};
  };

  TilePlan best = plan_for(most_warps);
  for (int warps = most_warps - 1; warps >= 4; --warps) {
    const TilePlan plan = plan_for(warps);
    if (plan.time < best.time) best = plan;
  }
  return best;
}

template <class Shape, class Stencil>
Job in_register_tiles(Stencil stencil, Grid<Stencil::fields> grid, int steps) {
  if (steps == 0) return [] {};
  const TilePlan plan = plan_register_tiles<Shape, Stencil>(grid, steps);
  const bool sticks_out = plan.warps * Shape::rows > grid.height || Shape::width > grid.width;
  const auto kernel = sticks_out ? advance_tiles<Shape, true, Stencil> : advance_tiles<Shape, false, Stencil>;
  const size_t shared_bytes = Edges<1>::packs_for(plan.warps) * sizeof(Pack);
  return [=] {
    const Passes passes = plan.passes;
    for (int pass = 0; pass < passes.count; ++pass) {
      const Tiles tiles = Tiles::of<Shape>(grid, plan.warps, passes.steps_in(pass));
      // Every second pass runs backwards, and so begins with what is still in the L2 cache.
      const bool backwards = pass % 2 == 1;
      launch_early(kernel, blocks_for(tiles), dim3(warp_size, plan.warps), shared_bytes, nullptr, stencil,
                   grid.buffers[passes.source(pass)], grid.buffers[passes.target(pass)], tiles,
                   grid.is_aligned(), backwards, passes.first_step(pass), passes.steps_in(pass));
    }
  };
}

}  // namespace stencils
