// Which block works on which tile of the result, and on which stretch of the depth.
//
// Tiles rarely come in a multiple of the blocks that a GPU holds, and the last few would leave most SMs idle.
// So the tiles of the last wave are cut along the depth into parts, whose sums are added afterwards: split-K.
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

struct Schedule {
  int tile_rows, tile_columns;
  int tiles_down, tiles_across;
  bool triangle;  // only the tiles that reach the diagonal or lie above it
  int steps;      // in the whole depth
  int whole_tiles, cut_tiles, parts;
  unsigned steps_a_part = 0, longer_parts = 0;  // the first few parts have one step more
  bool in_clusters = false;                     // every tile is cut, and a cluster adds up its parts
  real* partial_sums = nullptr;                 // [cut_tiles][parts][tile_rows][tile_columns]
  void* split = nullptr;                        // the split operands, for the kernels that need them
  bool beside_split = false;                    // the product starts while they are still being made
  int tasks_beside = 0;                         // of another product, which shares the SMs

  __host__ __device__ int tasks() const { return whole_tiles + cut_tiles * parts; }

  __device__ Task task(int index) const {
    const bool cut = index >= whole_tiles;
    const unsigned piece = index - whole_tiles, part = piece % parts;
    const auto boundary = [&](unsigned p) {
      return static_cast<int>(p * steps_a_part + min(p, longer_parts));
    };
    const Place corner = corner_of(cut ? whole_tiles + piece / parts : index);
    if (!cut) return {corner.row, corner.column, 0, steps};
    return {corner.row, corner.column, boundary(part), boundary(part + 1),
            partial_sums + piece * tile_rows * tile_columns};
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
