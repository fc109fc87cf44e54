// Many steps a launch: a block loads a tile into its registers, takes the steps there, and stores what the
// halo has left. patch.h says how the tile is laid out, and what a stencil must provide.
#pragma once

#include "halo_exchange.h"
#include "in_place.h"
#include "plan.h"
#include "ptx/dependent_launch.h"
#include "tile_plan.h"

namespace stencils {

// A row that is not aligned must be stored a value at a time. So that each such store still fills whole
// sectors, a warp's values change hands through shared memory, until neighbouring lanes hold neighbours.
template <int fields, int rows>
__device__ __forceinline__ void store_unaligned(const Vec<> (&cells)[fields][rows], Fields<fields> to,
                                                TileRange tile_rows, TileRange tile_columns, Vec<>* shared) {
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x, lane = thread % warp_size;
  const unsigned lanes = min(blockDim.x * blockDim.y - (thread - lane), warp_size);
  const real* const striped = reinterpret_cast<const real*>(shared) + (thread - lane) * vec_size + lane;
  unsigned place[vec_size], kept_rows[vec_size];
#pragma unroll
  for (int k = 0; k < vec_size; ++k) {
    const unsigned cell = (thread - lane) * vec_size + lane + k * lanes, width = blockDim.x * vec_size;
    const int i = tile_rows.first + cell / width * rows, j = tile_columns.first + cell % width;
    place[k] = to.index(i, j);
    kept_rows[k] = tile_columns.keeps(j) && j < to.pitch ? tile_rows.kept_bits(i, rows) : 0;
  }

#pragma unroll
  for (int r = 0; r < rows; ++r) {
#pragma unroll
    for (int f = 0; f < fields; ++f) {
      shared[thread] = cells[f][r];
      __syncwarp();
#pragma unroll
      for (int k = 0; k < vec_size; ++k) {
        const real value = striped[k * lanes];
        if (kept_rows[k] >> r & 1) to.at[f][place[k] + r * to.pitch] = value;
      }
      __syncwarp();
    }
  }
}

// Where a pass finds the cells that a tile keeps and those of its halo, and where it puts them.
template <int fields>
struct PassBuffers {
  Fields<fields> from, halos_from, to;
};

// The `plain` kernel is for the common case: aligned rows, tiles within the grid, and not in place.
template <class Shape, class Stencil, class Exchange, bool plain, bool sticks_out_below = false,
          int fields = Stencil::fields>
__global__ static void __launch_bounds__(Shape::threads, 1)
    advance_tiles(Stencil stencil, PassBuffers<fields> buffers, Tiles tiles, int width, bool backwards,
                  int first_step, int steps) {
  static_assert(Shape::vecs == 1, "neighbouring threads read and write neighbouring Vecs");
  extern __shared__ Vec<> shared_vecs[];
  const int height = tiles.down.extent, tile = backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  const TileRange rows = tiles.down[tile / tiles.across.count];
  const TileRange columns = tiles.across[tile % tiles.across.count];
  const int i = rows.first + threadIdx.y * Shape::rows, j = columns.first + threadIdx.x * vec_size;
  const unsigned kept_rows = columns.keeps(j) ? rows.kept_bits(i, Shape::rows) : 0;
  // A thread outside the grid loads cells at the grid's edge, which are the tile's own where it keeps them.
  const unsigned own_rows = !columns.keeps(j) && j < width ? 0
                            : sticks_out_below             ? ~0U
                                                           : rows.kept_bits(i, Shape::rows);
  griddepcontrol_wait();

  Vec<> cells[fields][Shape::rows];
  const auto load_rows = [&](auto load) {
#pragma unroll
    for (int r = 0; r < Shape::rows; ++r) {
      const Fields<fields> from = plain || own_rows >> r & 1 ? buffers.from : buffers.halos_from;
      // Outside the grid or the halo any cell will do, provided that it has been written.
      const int low = plain ? i + r : max(i + r, rows.halo_from),
                row = sticks_out_below ? min(low, height - 1) : low;
      const int column = plain ? j : max(j < width ? j : 0, columns.halo_from);
#pragma unroll
      for (int f = 0; f < fields; ++f) cells[f][r] = load(from.cell(f, row, column));
    }
  };
  if (plain || buffers.from.is_aligned()) {
    load_rows([](const real* cell) { return load_vec(cell); });
  } else {
    load_rows([&](const real* cell) { return load_ragged(cell, width - j, false); });
  }

  const Exchange halo(shared_vecs, blockDim.x);
  const Border<Shape::rows, vec_size, sticks_out_below, !plain> border(i, j, height, width);
#pragma unroll 1
  for (int t = first_step; t < first_step + steps; ++t) stencil.step(cells, halo, border, t);

  if (plain || buffers.to.is_aligned()) {
#pragma unroll
    for (int r = 0; r < Shape::rows; ++r) {
#pragma unroll
      for (int f = 0; f < fields; ++f) {
        if (kept_rows >> r & 1) store_vec(buffers.to.cell(f, i + r, j), cells[f][r]);
      }
    }
  } else {
    __syncthreads();  // the halo exchange is done with the shared memory
    store_unaligned(cells, buffers.to, rows, columns, shared_vecs);
  }
}

// The kernel with the least work that can do these tiles, and how many Vecs of shared memory it needs.
template <class Shape, class Stencil>
auto kernel_for(const Grid<Stencil::fields>& grid, Layout layout, bool in_place) {
  using Widest =
      std::conditional_t<Stencil::any_width, SharedSidesExchange<Shape::rows, Shape::threads>, HaloExchange>;
  const int few = HaloExchange::vecs_for(layout.across, layout.down);
  const int many = Widest::vecs_for(layout.across, layout.down);
  const bool sticks_out_below = layout.down * Shape::rows > grid.height;
  const bool plain = grid.is_aligned() && layout.across * vec_size <= grid.width && !in_place;
  if (sticks_out_below) return std::make_pair(&advance_tiles<Shape, Stencil, Widest, false, true>, many);
  if (!layout.can_shuffle()) return std::make_pair(&advance_tiles<Shape, Stencil, Widest, false>, many);
  if (!plain) return std::make_pair(&advance_tiles<Shape, Stencil, HaloExchange, false>, few);
  return std::make_pair(&advance_tiles<Shape, Stencil, HaloExchange, Stencil::plain_pays>, few);
}

template <class Shape, class Stencil, int fields = Stencil::fields>
Job launch_tiles(Stencil stencil, Grid<fields> grid, Layout layout, Passes passes, Setup& setup) {
  const bool in_place = passes.in_place() && tiles_of<Shape>(grid, layout, passes.longest()).count() > 1;
  const Fields<fields> first = grid.buffers[0], second = grid.buffers[1];
  // Rows that are not aligned are slow to move. With a third copy, only the first and last pass meet them.
  const bool needs_third = !grid.is_aligned() && passes.count > 2;
  const Fields<fields> third = needs_third ? padded_copy<fields>(grid.height, grid.width, setup) : first;
  return [=] {
    const auto [kernel, shared_vecs] = kernel_for<Shape, Stencil>(grid, layout, in_place);
    const auto before = [&](int pass) {
      return pass == 0 || pass == passes.count ? first : pass % 2 == 1 ? second : third;
    };
    for (int pass = 0; pass < passes.count; ++pass) {
      const Tiles tiles = tiles_of<Shape>(grid, layout, passes.steps_in(pass));
      if (in_place) save_overlaps(grid, tiles);
      const PassBuffers<fields> buffers{before(pass), in_place ? second : before(pass), before(pass + 1)};
      // Every second launch runs backwards, and so begins with what is still in the L2 cache.
      const bool backwards = (passes.count - pass) % 2 == 1;
      launch_dependent(kernel, tiles.count(), dim3(layout.across, layout.down), shared_vecs * sizeof(Vec<>),
                       nullptr, stencil, buffers, tiles, grid.width, backwards, passes.first_step(pass),
                       passes.steps_in(pass));
    }
  };
}

template <class Shape, class Stencil>
Plan in_register_tiles(const char* name, Stencil stencil, Grid<Stencil::fields> grid, int steps,
                       Setup& setup) {
  const Costs<Shape, Stencil> costs{};
  const TilePlan plan = plan_tiles(costs, grid, steps);
  return {{name, [=] { return estimate_tiles(costs, grid, plan.layout, plan.passes); }},
          [=, &setup] { return launch_tiles<Shape>(stencil, grid, plan.layout, plan.passes, setup); }};
}

}  // namespace stencils
