// Which block works on which tile of the result, and on which stretch of the depth.
//
// Tiles rarely come in a multiple of the blocks that a GPU holds, and the last few would leave most SMs idle.
// So the tiles of the last wave are cut along the depth into parts, whose sums are added afterwards: split-K.
// The blocks take the whole tiles first, then any coarse parts, and then the fine ones.
#pragma once

#include "gemm/product.h"

struct Place {
  int row, column;

  __device__ constexpr Place operator+(Place other) const { return {row + other.row, column + other.column}; }
};

// What one block does in one go.
struct Task {
  int top, left;                     // the tile's corner in the result
  int first_step = 0, end_step = 0;  // its stretch of the depth
  real* partial_sums = nullptr;      // where its sums go if they are only a part; else null
};

// So many tiles, each in so many parts.
struct Cut {
  int tiles = 0, parts = 1;
  unsigned steps_a_part = 0, longer_parts = 0;  // the first few parts have one step more

  __host__ __device__ int pieces() const { return tiles * parts; }
  __host__ __device__ int boundary(unsigned part) const {
    return part * steps_a_part + min(part, longer_parts);
  }
};

struct Schedule {
  int tile_rows, tile_columns;
  int tiles_down, tiles_across;
  bool triangle;  // only the tiles that reach the diagonal or lie above it
  int steps;      // in the whole depth
  int whole_tiles;
  Cut coarse = {}, fine = {};    // coarse parts fill a wave exactly
  bool in_clusters = false;      // every tile is cut finely, and a cluster adds up its parts
  real* partial_sums = nullptr;  // [cut tiles][parts][tile_rows][tile_columns]
  void* split = nullptr;         // the split operands, for the kernels that need them
  bool beside_split = false;     // the product starts while they are still being made
  int tasks_beside = 0;          // of another product, which shares the SMs

  __host__ __device__ int tasks() const { return whole_tiles + coarse.pieces() + fine.pieces(); }

  __device__ Task task(int index) const {
    const int piece = index - whole_tiles;
    const bool is_fine = piece >= coarse.pieces();
    const Cut cut = is_fine ? Cut(fine) : Cut(coarse);
    // A cluster's parts are neighbours. Otherwise the tiles are, as those at one depth share their operands.
    const unsigned in_cut = piece - is_fine * coarse.pieces(),
                   run = in_clusters ? cut.parts : max(cut.tiles, 1);
    const unsigned tile = in_clusters ? in_cut / run : in_cut % run,
                   part = in_clusters ? in_cut % run : in_cut / run;
    const Place corner = corner_of(piece < 0 ? index : whole_tiles + is_fine * coarse.tiles + tile);
    if (piece < 0) return {corner.row, corner.column, 0, steps};
    const unsigned slot = is_fine * coarse.pieces() + tile * cut.parts + part;
    return {corner.row, corner.column, cut.boundary(part), cut.boundary(part + 1),
            partial_sums + slot * tile_rows * tile_columns};
  }

  // Tiles are numbered strip by strip, so that those at work together form a patch and not a long row. A
  // patch needs fewer lines of the operands, and they reach more of its blocks from the L2 cache.
  __device__ int strip_width() const { return triangle ? 16 : 12; }

 private:
  __device__ Place corner_of(unsigned tile) const {
    const int strip = strip_width();
    if (!triangle) {
      // Dividing is slow, and small products have one strip.
      const int across = min(strip, tiles_across);
      const int first = tiles_across <= strip ? 0 : tile / (across * tiles_down) * across;
      const int width = min(across, tiles_across - first);
      tile -= first * tiles_down;
      return {static_cast<int>(tile / width) * tile_rows,
              (first + static_cast<int>(tile % width)) * tile_columns};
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
    return {row * tile_rows, column * tile_rows + static_cast<int>(tile % per_square) * tile_columns};
  }
};
