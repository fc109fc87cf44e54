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
  Plan best{s, costs.start_us + time_of(tiles, s.steps)};
  if (costs.cutting == Cutting::none) return best;

  s.cut_tiles = tiles % (sms * costs.blocks_per_sm);
  s.whole_tiles = tiles - s.cut_tiles;
  const int cut_elements = s.cut_tiles * s.tile_rows * s.tile_columns;
  const int most_parts = s.cut_tiles == 0 ? 1 : min(s.steps, partial_sums_size(sms) / cut_elements);
  for (s.parts = 2; s.parts <= most_parts; s.parts += 1 + s.parts / 16) {
    // A cluster must fit in one of the GPU's groups of SMs, which leaves a few in each group unused.
    const int unused_sms = s.parts == 2 ? 0 : (s.parts - 1) * sms / 22;
    s.in_clusters =
        costs.cutting == Cutting::in_clusters && s.parts <= 8 && tiles * s.parts <= sms - unused_sms;
    const double adding_us =
        costs.start_us + (s.in_clusters ? 0.5 : 3 + 0.05 * s.parts + 1e-4 * cut_elements * s.parts / sms);
    const double us = time_of(s.whole_tiles, s.steps) +
                      time_of(s.cut_tiles * s.parts, ceil_div(s.steps, s.parts)) + adding_us;
    if (us < best.microseconds) best = {s, us};
  }
  return best;
}

constexpr int blocks_per_sm = BUILD_ARCH == 75 ? 4 : 5;  // an sm_75 holds only 1024 threads

struct OneQuad {
  __device__ static constexpr Place at(int) { return {0, 0}; }
};

// A block takes a patch of 32x32 elements. A warp's 8 rows of 16 fill whole sectors, mirrored or not.
template <int in_flight>
__global__ static void __launch_bounds__(256, in_flight <= 4 ? blocks_per_sm : 1)
    add_parts(Product p, Schedule schedule) {
  const Task task = schedule.task(schedule.whole_tiles + blockIdx.x * schedule.parts);
  const int down = 32 * blockIdx.z, across = 32 * blockIdx.y;
  const Place mine{static_cast<int>(threadIdx.x / 4 % 32),
                   static_cast<int>(threadIdx.x / 128 * 16 + threadIdx.x % 4 * 4)};
  const real* const first_part =
      schedule.partial_sums +
      (blockIdx.x * schedule.parts * schedule.tile_rows + down + mine.row) * schedule.tile_columns + across +
      mine.column;
  wait_for_earlier_kernels();
  let_next_kernel_start();
  if (down >= p.m - task.top || across >= p.n - task.left) return;

  const Task patch{task.top + down, task.left + across};
  BothSides<OneQuad, 1> writer(p, Place{patch.top, patch.left} + mine, is_whole<32, 32>(p, patch));
  Quad sum = {};
#pragma unroll 1
  for (int first = 0; first < schedule.parts; first += in_flight) {
    Quad parts[in_flight] = {};
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      const real* const part = first_part + (first + i) * schedule.tile_rows * schedule.tile_columns;
      if (first + i < schedule.parts) parts[i] = *reinterpret_cast<const Quad*>(part);
    }
#pragma unroll
    for (const Quad& part : parts) sum += part;
  }
  writer.store(p, &sum);
}

void launch_add_parts(const Product& p, const Schedule& schedule, cudaStream_t stream) {
  if (schedule.cut_tiles == 0 || schedule.in_clusters) return;
  const dim3 grid(schedule.cut_tiles, schedule.tile_columns / 32, schedule.tile_rows / 32);
  launch_early(schedule.parts <= 4 ? add_parts<4> : add_parts<16>, grid, 256, 0, stream, p, schedule);
}
