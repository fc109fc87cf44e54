// Streaming, or 3.5D blocking: a block moves down a strip of the grid, and the rows flow through it as
// through a pipeline. Each stage, a level, takes one step. It keeps what it needs of the row before in
// registers, and gives out that row, one step later in time, when the next comes in:
//
//   memory -> warp 0: levels 0 1 2 -> warp 1: levels 3 4 5 -> ... -> memory
//   row i             rows i-1 ... i-3        rows i-4 ... i-6
//
// So a strip can be as tall as we like, and nearly all of its halo is at the sides. A stencil has `fields`
// and `cell_cost` as in patch.h, and
//   template <class Row> struct Level;                what a level keeps
//   void stream<plain>(level, row, r, place) const;   takes row[field], the rth of its batch, and replaces it
#pragma once

#include <array>

#include "costs.h"
#include "plan.h"
#include "ptx/dependent_launch.h"
#include "row_queues.h"

namespace stencils {

// Where and when a level works. A `plain` level is not idle, and is away from the first and last rows.
struct Place {
  int i, height, t;  // the row that comes in, of how many, and the step
  bool left, right;  // whether the thread's first or last cell is on the grid's border
  bool idle;         // the pass has too few steps for this level, which only hands the rows on
};

// One launch. A block takes a segment of a strip, of which it keeps `kept_rows`.
struct StripPass {
  int first_step, steps, levels, height, kept_rows;
  Tiling strips;

  dim3 blocks() const { return dim3(strips.count, ceil_div(height, kept_rows)); }
};

// In each round, every warp takes a batch of rows through its levels, and hands it on.
template <class Shape, int levels, int unit, class Stencil, int fields = Stencil::fields>
__global__ static void __launch_bounds__(Shape::threads, 2)
    advance_strips(Stencil stencil, Fields<fields> from, Fields<fields> to, StripPass pass) {
  extern __shared__ Vec<> shared_vecs[];
  auto& queues = *reinterpret_cast<RowQueues<Shape, fields>*>(shared_vecs);
  constexpr int lag = Shape::warps * levels;  // in rows, between what comes in and what goes out
  const int height = pass.height, keep_from = blockIdx.y * pass.kept_rows;
  const int top = max(keep_from - pass.steps, 0);
  const TileRange rows{top, keep_from, min(keep_from + pass.kept_rows, height), top};
  const TileRange columns = pass.strips[blockIdx.x];
  const int batches = ceil_div(rows.keep_to + lag - top, Shape::rows);

  // Taking it from lane 0 tells the compiler that all lanes take the same branches.
  const int warp = __shfl_sync(all_lanes, threadIdx.y, 0), steps_left = max(pass.steps - warp * levels, 0);
  const int j = columns.first + threadIdx.x * Shape::columns, t = pass.first_step + pass.steps - steps_left;
  const bool left = j == 0, right = j + Shape::columns == pass.strips.extent;
  // The fewer steps are left, the fewer rows of the halo a warp needs.
  const int needed_from = max(keep_from - steps_left, 0), needed_to = min(rows.keep_to + steps_left, height);
  typename Stencil::template Level<typename Shape::Row> state[levels] = {};

  griddepcontrol_wait();
  for (int round = -queues.ahead; round < batches + Shape::warps; ++round) {
    __pipeline_wait_prior(queues.ahead - 1);
    __syncthreads();
    const int loaded = round + queues.ahead, batch = round - warp, stored = round - Shape::warps;
    auto &coming = queues.before(0, loaded), &going = queues.before(Shape::warps, stored);
    if (loaded < batches) coming.template load<unit>(from, top + loaded * Shape::rows, height - 1, columns);
    __pipeline_commit();
    going.template store<unit>(to, top + stored * Shape::rows - lag, rows, columns);

    const int i = top + batch * Shape::rows - warp * levels;
    // This leaves every warp two batches or more, so the next never reads one that has not been written.
    if (i + Shape::rows <= needed_from || i > needed_to + levels || batch >= batches) continue;
    const auto advance = [&](auto plain) {
#pragma unroll
      for (int r = 0; r < Shape::rows; ++r) {
        typename Shape::Row row[fields];
        queues.before(warp, batch).read(r, row);
#pragma unroll
        for (int l = 0; l < levels; ++l) {
          const Place place{i + r - l, height, t + min(l, steps_left - 1), left, right, l >= steps_left};
          stencil.template stream<decltype(plain)::value>(state[l], row, r, place);
        }
        queues.before(warp + 1, batch).write(r, row);
      }
    };
    const bool plain = steps_left >= levels && i > levels && i + Shape::rows <= height;
    plain ? advance(std::true_type{}) : advance(std::false_type{});
  }
}

// With more levels, their rows would not fit the registers, nor their loop the instruction cache.
constexpr int fewest_levels = 3, most_levels = 6;

template <class Shape, class Stencil, int... more>
auto strip_kernels(bool aligned, std::integer_sequence<int, more...> /*levels*/) {
  return std::array{aligned ? advance_strips<Shape, fewest_levels + more, vec_size, Stencil>
                            : advance_strips<Shape, fewest_levels + more, 1, Stencil>...};
}

template <class Shape, class Stencil, int fields = Stencil::fields>
std::optional<Plan> in_strips(const char* name, Stencil stencil, Grid<fields> grid, int steps) {
  if (BUILD_ARCH < 80 || grid.width < Shape::width) return {};  // asynchronous copies came with sm_80
  constexpr int bytes = sizeof(RowQueues<Shape, fields>);
  const auto kernels = strip_kernels<Shape, Stencil>(
      grid.is_aligned(), std::make_integer_sequence<int, most_levels - fewest_levels + 1>());
  for (const auto kernel : kernels) Setup::allow_shared(kernel, bytes);
  const int resident = Setup::resident_blocks(kernels.back(), Shape::threads, bytes);

  // `passes` shares out levels, each a step for every warp. Segments are short enough to fill the GPU.
  const auto pass_of = [=](Passes passes, int index) {
    const int first = std::min(passes.first_step(index) * Shape::warps, steps);
    const int count = std::min(passes.steps_in(index) * Shape::warps, steps - first);
    const Tiling strips(grid.width, Shape::width, round_up(count, vec_size));
    const int kept_rows = ceil_div(grid.height, std::max(1, resident / strips.count));
    const int levels = std::max(passes.steps_in(index), fewest_levels);
    return StripPass{first, count, levels, grid.height, kept_rows, strips};
  };
  const Costs<Shape, Stencil> costs{};
  const auto microseconds = [=](Passes passes) {
    double time = passes.in_place() ? INFINITY : 0;
    for (int index = 0; index < passes.count; ++index) {
      const StripPass pass = pass_of(passes, index);
      // The busiest SM decides. Its blocks also take their halos, and the rows that fill the pipeline.
      const double rows = pass.kept_rows + 2 * pass.steps + Shape::warps * Shape::rows;
      const double cells = ceil_div(pass.blocks().x * pass.blocks().y, costs.sms) * rows * Shape::width;
      const double work = cells * Shape::warps * (pass.levels + costs.hand_on_steps) * costs.cell_us *
                          (pass.steps < pass.levels * Shape::warps ? costs.idle_level_factor : 1);
      time += costs.launch_us + std::max(work, costs.strip_memory_factor * costs.transfer_us(grid));
    }
    return time;
  };
  const Passes passes = quickest_passes(ceil_div(steps, Shape::warps), most_levels, microseconds).first;

  const auto job = [=] {
    for (int index = 0; index < passes.count; ++index) {
      const StripPass pass = pass_of(passes, index);
      launch_dependent(kernels[pass.levels - fewest_levels], pass.blocks(), dim3(warp_size, Shape::warps),
                       bytes, nullptr, stencil, grid.buffers[index % 2], grid.buffers[1 - index % 2], pass);
    }
  };
  return Plan{{name, [=] { return microseconds(passes); }}, [=] { return job; }};
}

}  // namespace stencils
