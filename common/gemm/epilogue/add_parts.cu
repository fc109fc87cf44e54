// The second half of split-K: adds up the parts of cut tiles, always in the same order, and writes the sums.
#include "gemm/epilogue/fragments.h"
#include "gemm/kernels/kernel.h"

constexpr int blocks_per_sm = BUILD_ARCH == 75 || sizeof(real) == 8 ? 4 : 5;  // a T4 holds 1024 threads

template <int in_flight>
__global__ static void __launch_bounds__(256, in_flight <= 4 ? blocks_per_sm : 1)
    add_parts(Product p, Schedule schedule) {
  const Cut coarse = schedule.coarse;
  const bool is_fine = static_cast<int>(blockIdx.x) >= coarse.tiles;
  const int count = is_fine ? schedule.fine.parts : coarse.parts;
  // A cut's tasks begin with the first part of each of its tiles.
  const Task task =
      schedule.task(schedule.whole_tiles + blockIdx.x + is_fine * (coarse.pieces() - coarse.tiles));
  const int down = 32 * blockIdx.z, across = 32 * blockIdx.y;
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const Place mine{4 * warp + lane / 8, lane % 8 * 4};  // the four values that it adds up
  const real* const first_part =
      task.partial_sums + (down + mine.row) * schedule.tile_columns + across + mine.column;
  wait_for_earlier_kernels();
  if (down >= p.m - task.top || across >= p.n - task.left) return;

  const Task patch{task.top + down, task.left + across};
  // Of the block's 32x32, a thread writes four values that lie 8 apart: down, or in the mirror image across.
  Writer<InPairs<1>, 4, 1> direct(p, {patch.top + warp, patch.left + lane}, false);
  Writer<InPairs<4>, 4, 1> mirror(p, {patch.top + lane, patch.left + warp}, true);
  Vec4 sum = {};
#pragma unroll 1
  for (int first = 0; first < count; first += in_flight) {
    Vec4 parts[in_flight] = {};
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      const real* const part = first_part + (first + i) * schedule.tile_rows * schedule.tile_columns;
      if (first + i < count) parts[i] = load_vec<4>(part);
    }
#pragma unroll
    for (const Vec4& part : parts) sum += part;
  }

  __shared__ Vec<real, 1> sums[32][32 + 1];
#pragma unroll
  for (int e = 0; e < 4; ++e) sums[mine.row][mine.column + e] = {sum.at[e]};
  __syncthreads();
  Vec<real, 1> near[4], far[4];
#pragma unroll
  for (int v = 0; v < 4; ++v) {
    near[v] = sums[warp + 8 * v][lane];
    far[v] = sums[lane][warp + 8 * v];
  }
  direct.store(p, near);
  mirror.store(p, far);
}

void launch_add_parts(const Product& p, const Schedule& schedule, cudaStream_t stream) {
  if (schedule.fine.tiles == 0 || schedule.in_clusters) return;
  const dim3 grid(schedule.coarse.tiles + schedule.fine.tiles, schedule.tile_columns / 32,
                  schedule.tile_rows / 32);
  launch_dependent(schedule.fine.parts <= 4 ? add_parts<4> : add_parts<16>, grid, 256, 0, stream, p,
                   schedule);
}
