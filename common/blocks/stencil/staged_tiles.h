// Register tiles that never wait for memory. One block stays on each SM for the whole job, with a tile as
// large as the SM's registers allow and a stage of the same size in shared memory. In each round it advances
// one tile. Meanwhile the tile before leaves the stage and the next arrives, a row with every step. Then
// stage and registers swap.
#pragma once

#include "blocks/stencil/grid_barrier.h"
#include "blocks/stencil/queue.h"
#include "blocks/stencil/stage.h"

namespace stencils {

template <class Shape, class Unit, class Stencil, int fields = Stencil::fields>
__global__ static void __launch_bounds__(Shape::warps* warp_size, 1)
    advance_staged_tiles(Stencil stencil, const __grid_constant__ Grid<fields> grid, Queue queue,
                         GridBarrier barrier) {
  extern __shared__ Pack shared_packs[];
  const Edges<Shape::packs> edges(shared_packs);
  const Stage<Shape, fields, Unit> stage(&shared_packs[edges.packs_for(Shape::warps)]);
  const Tiling down = queue.tiles.down, across = queue.tiles.across;

  Row<Shape::packs> cells[fields][Shape::rows] = {};
  const Turn stride = queue.turn(queue.blocks);
  Turn leaving{-1, 0, 0}, advancing = leaving, arriving = queue.turn(blockIdx.x);
  int until_barrier = queue.rounds_per_barrier();

  for (long long round = queue.rounds(); round > 0; --round) {
    auto traffic = stage.no_traffic();
    if (queue.holds(leaving)) {
      stage.plan_drain(traffic, grid.buffers[1 - leaving.pass % 2], grid.width, down[leaving.down],
                       across[leaving.across]);
    }
    if (queue.holds(arriving)) {
      stage.plan_fill(traffic, grid.buffers[arriving.pass % 2], grid.width, down[arriving.down],
                      across[arriving.across]);
    }

    // A row moves with each step but the last, in which the final row lands. Any more must go first.
    const int steps = queue.holds(advancing) ? queue.passes.steps_in(advancing.pass) : 0;
#pragma unroll 1
    for (int r = max(steps - 1, 0); r < Shape::rows; ++r) stage.move_row(traffic, grid.width);

    if (steps > 0) {
      const int i = down[advancing.down].first + threadIdx.y * Shape::rows;
      const int j = across[advancing.across].first + threadIdx.x * Shape::columns;
      const Border<Shape::rows, Shape::columns, false> border(i, j, grid.height, grid.width);
      int t = queue.passes.first_step(advancing.pass);
#pragma unroll 1
      for (int left = steps; left > 0; --left, ++t) {
        stage.move_row(traffic, grid.width);
        stencil.step(cells, edges, border, t);
      }
    }

    const bool meet = --until_barrier == 0;
    if (meet) barrier.arrive();
    stage.swap_with(cells);
    if (meet) {
      barrier.wait();
      until_barrier = queue.rounds_per_barrier();
    }
    leaving = advancing;
    advancing = arriving;
    arriving = queue.add(arriving, stride);
  }
}

template <class Shape, class Stencil>
Queue plan_staged_tiles(const Grid<Stencil::fields>& grid, int steps, int sms) {
  // Where rows are aligned, a halo of whole 32-byte sectors keeps two blocks from writing to the same one.
  const int halo_unit = grid.is_aligned() ? 2 * pack_size : 1;
  // Moving a row at a time is slower than a plain copy.
  const double moving = (grid.is_aligned() ? 1.25 : 1.5) * transfer_time<Shape, Stencil>(grid) / sms;
  const auto tiles_for = [&](int length) { return Tiles::of<Shape>(grid, Shape::warps, length, halo_unit); };
  const auto time_of = [&](int length) {
    constexpr int swap_steps = 4;
    return std::max(1.0 * tiles_for(length).count() * Shape::warps * (length + swap_steps) / sms, moving);
  };
  const Passes passes =
      quickest_passes(steps, std::min(Shape::warps * Shape::rows, Shape::width) / 4, time_of);
  Queue queue{tiles_for(passes.longest()), passes, 0};
  queue.blocks = std::min(sms, queue.most_blocks());
  return queue;
}

template <class Shape, class Stencil>
constexpr int staged_bytes =
    sizeof(Pack) * (Edges<Shape::packs>::packs_for(Shape::warps) +
                    Shape::warps * Stage<Shape, Stencil::fields, Pack>::packs_per_warp);

template <class Shape, class Stencil>
Job launch_queue(Stencil stencil, Grid<Stencil::fields> grid, Queue queue, Setup& setup) {
  const auto kernel = grid.is_aligned() ? advance_staged_tiles<Shape, Pack, Stencil>
                                        : advance_staged_tiles<Shape, real, Stencil>;
  Setup::allow_shared(kernel, staged_bytes<Shape, Stencil>);
  const GridBarrier barrier(setup);
  return [=] {
    barrier.launch(kernel, queue.blocks, dim3(warp_size, Shape::warps), staged_bytes<Shape, Stencil>, stencil,
                   grid, queue);
  };
}

// An empty job where this GPU cannot do it, or where it would not pay.
template <class Shape, class Stencil>
Job in_staged_tiles(Stencil stencil, Grid<Stencil::fields> grid, int steps, Setup& setup) {
  if (staged_bytes<Shape, Stencil> > device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)) return {};
  if (device_attribute(cudaDevAttrCooperativeLaunch) == 0) return {};
  if (grid.height < Shape::warps * Shape::rows || grid.width < Shape::width) return {};

  const int sms = device_attribute(cudaDevAttrMultiProcessorCount);
  const Queue queue = plan_staged_tiles<Shape, Stencil>(grid, steps, sms);
  if (queue.blocks < 0.8 * sms) return {};     // too few tiles to keep the SMs busy
  if (queue.rounds() < 30) return {};          // filling and draining the stage would weigh too much
  if (queue.passes.longest() < 11) return {};  // only memory counts
  return launch_queue<Shape>(stencil, grid, queue, setup);
}

}  // namespace stencils
