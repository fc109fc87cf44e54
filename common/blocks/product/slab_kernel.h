// A product in one launch, with double buffering: while the warps multiply one pair of slabs, the next pair
// is on its way from memory. One barrier a step is enough, since nobody writes the pair that is being read.
//
// A Shape lays the block's eight warps over a tile: `warps_down` by `warps_across`, and the rest along the
// depth. It also has the slabs' `depth`, `blocks_per_sm`, and `multiply`, a warp's arithmetic.
#pragma once

#include "blocks/early_launch.h"
#include "blocks/product/kernels.h"
#include "blocks/product/slab.h"
#include "blocks/product/warp_tile.h"

template <class Shape>
struct SlabTile {
  static constexpr int warps = slab_threads / warp_size;
  static constexpr int warps_deep = warps / (Shape::warps_down * Shape::warps_across);
  static constexpr int rows = Shape::warps_down * WarpTile::rows,
                       columns = Shape::warps_across * WarpTile::columns;
  static constexpr int quads_a_round = 32 / sizeof(real);  // 32 KB

  union Shared {
    struct {
      Slab<rows, Shape::depth> a;
      Slab<columns, Shape::depth> b;
    } buffers[2];
    Quad sums[warps_deep > 1 ? warps : 1][quads_a_round][warp_size];
  };

  static constexpr Costs costs(double step_us, double task_us) {
    return {rows, columns, Shape::depth, Shape::blocks_per_sm, step_us, task_us};
  }
};

// Every warp has sums for the same tile, from its own share of the depth. Each adds up a few quads of it.
template <class Tile>
__device__ __forceinline__ void add_warps_and_write(const Product& p, const Schedule& schedule,
                                                    const Task& task, const WarpTile& tile,
                                                    typename Tile::Shared& shared) {
  static_assert(Tile::warps_deep == Tile::warps);
  constexpr int per_round = Tile::quads_a_round, rounds = WarpTile::quads / per_round;
  const int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
  Quad totals[rounds] = {};
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
    if (round > 0) __syncthreads();
#pragma unroll
    for (int q = 0; q < per_round; ++q) shared.sums[warp][q][lane] = tile.sums[round * per_round + q];
    __syncthreads();
#pragma unroll
    for (int other = 0; other < Tile::warps; ++other)
      totals[round] += Quad(shared.sums[other][warp % per_round][lane]);
  }
  if (warp >= per_round) return;
  write_sums(p, schedule, task, totals, [&](int round) { return WarpTile::place(round * per_round + warp); });
}

template <class Shape>
__global__ void __launch_bounds__(slab_threads, Shape::blocks_per_sm)
    slab_product(Product p, Schedule schedule) {
  using Tile = SlabTile<Shape>;
  extern __shared__ Quad slab_memory[];
  auto& shared = *reinterpret_cast<typename Tile::Shared*>(slab_memory);

  constexpr int depth = Shape::depth, warp_depth = depth / Tile::warps_deep;
  const int warp = threadIdx.x / warp_size;
  const int warp_row = warp % Shape::warps_down * WarpTile::rows;
  const int warp_column = warp / Shape::warps_down % Shape::warps_across * WarpTile::columns;
  const int warp_k = warp / (Shape::warps_down * Shape::warps_across) * warp_depth;
  const Task task = schedule.task(blockIdx.x);
  wait_for_earlier_kernels();
  let_next_kernel_start();
  if (task.left >= p.n) return;  // the far side of a triangle's last square

  WarpTile tile;
#pragma unroll 1
  for (int term = 0; term < p.terms(); ++term) {
    SlabLoader<Tile::rows, depth> a(term == 0 ? Operand(p.a) : Operand(p.b), task.top, p.m - task.top, p.k);
    SlabLoader<Tile::columns, depth> b(term == 0 ? Operand(p.b) : Operand(p.a), task.left, p.n - task.left,
                                       p.k);
    a.fetch(task.first_step * depth);
    b.fetch(task.first_step * depth);
#pragma unroll 1
    for (int step = task.first_step; step < task.end_step; ++step) {
      auto& now = shared.buffers[step % 2];
      a.stash(now.a);
      b.stash(now.b);
      __syncthreads();
      if (step + 1 < task.end_step) {
        a.fetch((step + 1) * depth);
        b.fetch((step + 1) * depth);
      }
      Shape::template multiply<warp_depth, Tile::rows + 4, Tile::columns + 4>(tile, &now.a[warp_k][warp_row],
                                                                              &now.b[warp_k][warp_column]);
    }
    __syncthreads();
  }

  if constexpr (Tile::warps_deep > 1) {
    add_warps_and_write<Tile>(p, schedule, task, tile, shared);
  } else {
    write_sums(p, schedule, task, tile.sums, [&](int quad) {
      return Place{warp_row + WarpTile::place(quad).row, warp_column + WarpTile::place(quad).column};
    });
  }
}

template <class Shape>
void launch_slab_product(const Product& p, const Schedule& schedule, const Resources& with) {
  launch_early(slab_product<Shape>, schedule.tasks(), slab_threads, sizeof(typename SlabTile<Shape>::Shared),
               with.stream, p, schedule);
}
