// Which block works on which tile of the result, and on which stretch of the depth.
//
// Tiles rarely come in a multiple of the blocks that a GPU holds, and the last few would leave most SMs idle.
// So the tiles of the last wave are cut along the depth into parts, whose sums a second kernel adds up.
#pragma once

#include "blocks/product/product.h"

// What one block does in one go.
struct Task {
  int top, left;                     // the tile's corner in the result
  int first_step = 0, end_step = 0;  // its stretch of the depth
  real* partial_sums = nullptr;      // where its sums go if they are only a part; else null
};

struct Schedule {
  int tile_rows, tile_columns;
  int tiles_down, tiles_across;
  bool triangle;  // only the tiles that reach the diagonal or lie above it
  int steps;      // in the whole depth
  int whole_tiles, cut_tiles, parts;
  bool in_clusters;    // every tile is cut, and its parts are the blocks of a cluster, which add them up
                       // themselves
  real* partial_sums;  // [cut_tiles][parts][tile_rows][tile_columns]

  __host__ __device__ int tasks() const { return whole_tiles + cut_tiles * parts; }

  __device__ Task task(int index) const {
    const bool cut = index >= whole_tiles;
    const int piece = index - whole_tiles, part = cut ? piece % parts : 0;
    const auto boundary = [&](int p) { return p * (steps / parts) + min(p, steps % parts); };
    Task task = at_tile(cut ? whole_tiles + piece / parts : index, 0, steps, nullptr);
    if (!cut) return task;
    return {task.top, task.left, boundary(part), boundary(part + 1),
            partial_sums + piece * tile_rows * tile_columns};
  }

 private:
  // Tiles are numbered strip by strip, so that those at work together form a patch and not a long row. A
  // patch needs fewer lines of the operands, and they reach more of its blocks from the L2 cache.
  static constexpr int strip = 12;

  __device__ Task at_tile(int tile, int first_step, int end_step, real* sums) const {
    if (!triangle) {
      const int across = min(strip, tiles_across);
      const int first = tile / (across * tiles_down) * across, width = min(across, tiles_across - first);
      tile -= first * tiles_down;
      return {tile / width * tile_rows, (first + tile % width) * tile_columns, first_step, end_step, sums};
    }
    // A triangle is made of squares, each of one or more tiles side by side.
    const int per_square = tile_rows / tile_columns;
    int square = tile / per_square, first = 0;
    const auto squares_before = [](int column) { return column * (column + 1) / 2; };
    while (squares_before(first + strip) <= square) first += strip;
    square -= squares_before(first);
    const int width = min(strip, tiles_down - first);
    int row = min(square / width, first), column = first + square - row * width;
    while (column >= first + width) column += ++row - first - width;  // rows get shorter at the diagonal
    return {row * tile_rows, column * tile_rows + tile % per_square * tile_columns, first_step, end_step,
            sums};
  }
};

enum class Cutting { none, through_memory, in_clusters };

// A kernel's tile, and what its work takes in microseconds on an H100. Only the ratios matter.
struct Costs {
  int tile_rows, tile_columns, step_depth;
  int blocks_per_sm;
  double step_us;                             // for a step of each of an SM's blocks
  double task_us;                             // to start a task and write its results
  Cutting cutting = Cutting::through_memory;  // the best that it can do
  double start_us = 0;
};

struct Plan {
  Schedule schedule;
  double microseconds;
};

// Room for the partial sums of any plan, in elements.
inline int partial_sums_size(int sms) { return 2 * sms * 128 * 128; }

// The quickest way to cut a product for one kernel.
Plan plan_product(const Product& p, const Costs& costs, int sms, real* partial_sums);

// Adds up the parts of the cut tiles, if there are any, and writes the results.
void launch_add_parts(const Product& p, const Schedule& schedule, cudaStream_t stream);
