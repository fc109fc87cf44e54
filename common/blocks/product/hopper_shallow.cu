// Products of little depth on Hopper, in one launch (read hopper.cu first).
//
// These are bound by memory, so a trip of the split operands through scratch would cost more than the
// product. Here a block splits 128 columns of b once, and keeps them in shared memory. Its two warpgroups
// then work down the rows: each lane loads its own share of a and splits it in registers, which is where the
// tensor cores read it.
#include "blocks/early_launch.h"
#include "blocks/product/hopper_step.h"

NEEDS(sm_90a, float);

namespace {

constexpr int most_steps = 6;  // blocks of b that fit in shared memory

// A lane's share of a step: a quad from each 16 of the depth, in two rows that are 8 apart.
struct Rows {
  Quad quads[2][4];

  __device__ __forceinline__ void load(const Product& p, int row, int step) {
    const int k = step * split_depth + threadIdx.x % 4 * 4;
    const float* const from = p.a.data + ptrdiff_t{row} * p.a.stride + k;
    const ptrdiff_t down = ptrdiff_t{8} * p.a.stride;
    if (Quad::fits(p.a.data, p.a.stride) && row + 8 < p.m && k + 52 <= p.k) {
#pragma unroll
      for (int q = 0; q < 8; ++q)
        quads[q / 4][q % 4] = *reinterpret_cast<const Quad*>(from + q / 4 * down + q % 4 * 16);
    } else {
#pragma unroll
      for (int q = 0; q < 8; ++q) {
        quads[q / 4][q % 4] =
            Quad::load(from + q / 4 * down + q % 4 * 16, row + q / 4 * 8 < p.m ? p.k - k - q % 4 * 16 : 0);
      }
    }
  }

  // The order of k matches that of b's blocks, made by a Splitter<16>.
  __device__ __forceinline__ void split(OperandRegisters (&high)[4], OperandRegisters (&low)[4],
                                        float (&scales)[2]) const {
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      scales[r] = scale_of_stretch([&](int v) { return quads[r][v / 4].at[v % 4]; });
#pragma unroll
      for (int w = 0; w < 8; ++w) {
        const uint2 parts = split_two(&quads[r][w % 4].at[w / 4 * 2], scales[r]);
        high[w / 2].at[w % 2 * 2 + r] = parts.x;
        low[w / 2].at[w % 2 * 2 + r] = parts.y;
      }
    }
  }
};

__global__ void __launch_bounds__(tile_threads, 1)
    hopper_shallow_product(Product p, int tiles_down, int tiles_across, int steps) {
  extern __shared__ SplitBlock b_blocks[];
  const int warp = threadIdx.x / warp_size, my_row = 16 * warp + threadIdx.x % warp_size / 4;

  // Tiles are numbered down the columns, and each block takes an equal run of them.
  const int tiles = tiles_down * tiles_across, share = tiles / gridDim.x, extra = tiles % gridDim.x;
  const auto start_of = [&](unsigned block) {
    return static_cast<int>(block * share + block * extra / gridDim.x);
  };
  const int first = start_of(blockIdx.x), count = start_of(blockIdx.x + 1) - first;
  Task task{first % tiles_down * split_lines, first / tiles_down * split_lines};
  wait_for_earlier_kernels();
  let_next_kernel_start();

  Rows next;
  next.load(p, task.top + my_row, 0);
#pragma unroll 1
  for (int tile = 0; tile < count; ++tile) {
    if (tile == 0 || task.top == 0) {
      __syncthreads();
#pragma unroll 1
      for (int step = warp / 4; step < steps; step += 2) {
        Splitter<16>(p.b, p.n, p.k, task.left, step * split_depth).write(b_blocks[step]);
      }
      publish_shared_writes();
      __syncthreads();
    }
    prefetch_tile<split_lines, split_lines>(p, task);
    const bool at_bottom = p.m - task.top <= split_lines;
    const Task following{at_bottom ? 0 : task.top + split_lines,
                         at_bottom ? task.left + split_lines : task.left};

    WarpgroupTile sums({16 * warp, 0});
    WarpgroupSums products = {};
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      const SplitBlock& b = b_blocks[step];
      OperandRegisters high[4], low[4];
      WarpgroupTile::Scales scales;
      next.split(high, low, scales.of_rows);
      const bool last = step + 1 == steps;
      if (!last || tile + 1 < count)
        next.load(p, (last ? following.top : task.top) + my_row, last ? 0 : step + 1);

      start_mixed_products(products, high, low, b);
      sums.load_column_scales(scales, b);
      const bool exact =
          __any_sync(all_lanes, fminf(least_scale(b), fminf(scales.of_rows[0], scales.of_rows[1])) == raw);
      finish_products(products);
      add_high_products(products, high, b);
      if (exact) {
        sums.add_plainly(p, {task.top, task.left, step, step + 1});
      } else {
        sums.add_scaled(0, products, scales);
      }
    }
    sums.write(p, task);
    task = following;
  }
}

void launch(const Product& p, const Schedule& s, const Resources& with) {
  // With the same number of blocks in every column, neighbours read the same rows of a at the same time.
  const int sms = s.tiles_across <= with.sms / 8 ? with.sms - with.sms % s.tiles_across : with.sms;
  launch_early(hopper_shallow_product, min(s.tasks(), sms), tile_threads, s.steps * sizeof(SplitBlock),
               with.stream, p, s.tiles_down, s.tiles_across, s.steps);
}

bool takes(const Product& p) {
  return p.k <= most_steps * split_depth && p.a.lines_are_rows && p.b.adjustments == nullptr &&
         !p.is_symmetric();
}

}  // namespace

const ProductKernel hopper_shallow{
    {split_lines, split_lines, split_depth, 1, 1.7, 2, Cutting::none, 3},
    false,
    launch,
    [] { Setup::allow_shared(hopper_shallow_product, most_steps * sizeof(SplitBlock)); },
    takes};
