#include "blocks/product/schedule.h"

#include "blocks/early_launch.h"
#include "blocks/product/epilogue.h"

Plan plan_product(const Product& p, const Costs& costs, int sms, real* partial_sums) {
  Schedule s{};
  s.tile_rows = costs.tile_rows;
  s.tile_columns = costs.tile_columns;
  s.tiles_down = (p.m - 1) / s.tile_rows + 1;
  s.tiles_across = (p.n - 1) / s.tile_columns + 1;
  s.triangle = p.is_symmetric();
  s.steps = ceil_div(p.k, costs.step_depth);
  s.partial_sums = partial_sums;
  const int tiles = s.triangle ? s.tiles_down * (s.tiles_down + 1) / 2 * (s.tile_rows / s.tile_columns)
                               : s.tiles_down * s.tiles_across;

  // An SM with fewer blocks than it could hold gets through them sooner, so count in shares of an SM.
  const auto time_of = [&](int tasks, int steps) {
    const double share = costs.step_us * steps * p.terms() / costs.blocks_per_sm;
    return ceil_div(tasks, sms) * share + ceil_div(tasks, sms * costs.blocks_per_sm) * costs.task_us;
  };
  s.whole_tiles = tiles;
  s.parts = 1;
  Plan best{s, time_of(tiles, s.steps)};

  s.cut_tiles = tiles % (sms * costs.blocks_per_sm);
  s.whole_tiles = tiles - s.cut_tiles;
  const int cut_elements = s.cut_tiles * s.tile_rows * s.tile_columns;
  const int most_parts = s.cut_tiles == 0 ? 1 : min(s.steps, partial_sums_size(sms) / cut_elements);
  for (s.parts = 2; s.parts <= most_parts; s.parts += 1 + s.parts / 16) {
    const double adding_us = 2 + 0.02 * s.parts + 1e-4 * cut_elements * s.parts / sms;
    const double us = time_of(s.whole_tiles, s.steps) +
                      time_of(s.cut_tiles * s.parts, ceil_div(s.steps, s.parts)) + adding_us;
    if (us < best.microseconds) best = {s, us};
  }
  return best;
}

// A block takes a patch of 32x32 elements. A warp's 8 rows of 16 fill whole sectors, mirrored or not.
__global__ static void add_parts(Product p, Schedule schedule) {
  Task task = schedule.task(schedule.whole_tiles + blockIdx.x * schedule.parts);
  const int row = 32 * blockIdx.z + threadIdx.x / 4 % 32;
  const int column = 32 * blockIdx.y + threadIdx.x / 128 * 16 + threadIdx.x % 4 * 4;
  const real* const first_part = task.partial_sums + row * schedule.tile_columns + column;
  wait_for_earlier_kernels();
  let_next_kernel_start();
  if (row >= p.m - task.top || column >= p.n - task.left) return;

  Quad sum[1] = {};
#pragma unroll 4
  for (int part = 0; part < schedule.parts; ++part) {
    sum[0] += *reinterpret_cast<const Quad*>(first_part + part * schedule.tile_rows * schedule.tile_columns);
  }
  task.partial_sums = nullptr;
  write_sums(p, schedule, task, sum, [&](int) { return Place{row, column}; });
}

void launch_add_parts(const Product& p, const Schedule& schedule, cudaStream_t stream) {
  if (schedule.cut_tiles == 0) return;
  const dim3 grid(schedule.cut_tiles, schedule.tile_columns / 32, schedule.tile_rows / 32);
  launch_early(add_parts, grid, 256, 0, stream, p, schedule);
}
