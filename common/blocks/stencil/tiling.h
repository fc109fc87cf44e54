// How to cut space into tiles and time into passes, so that a tile can take many steps on its own.
//
// A step needs each cell's neighbours, which a tile lacks at its rim. So every step spoils one more cell at
// each end, and after h steps the outer h cells, the halo, are thrown away. Tiles overlap to make up for
// that.
#pragma once

#include <algorithm>

#include "harness/rung.h"

namespace stencils {

// One tile's place along one axis. It starts at cell `first`, and keeps keep_from <= cell < keep_to.
struct Span {
  int first, keep_from, keep_to;

  __device__ bool keeps(int cell) const { return cell >= keep_from && cell < keep_to; }
};

// Tiles of `size` cells along an axis of `extent` cells. The ends of the axis need no halo.
class Tiling {
 public:
  Tiling(int extent, int size, int halo)
      : extent(extent),
        size(size),
        count(extent <= size ? 1 : ceil_div(extent - 2 * halo, size - 2 * halo)),
        halo_(halo) {}

  // The last tile is moved back until it ends with the axis. So a tile sticks out only if the whole axis is
  // shorter than it, and otherwise a border can only be a tile's first or last cell.
  __device__ Span operator[](int tile) const {
    const int first = tile * (size - 2 * halo_);
    const int keep_from = tile == 0 ? 0 : first + halo_;
    if (tile == count - 1) return {max(extent - size, 0), keep_from, extent};
    return {first, keep_from, first + size - halo_};
  }

  int extent, size, count;

 private:
  int halo_;
};

// Steps, shared evenly among passes. A pass reads one buffer and writes the other, so an even count ends
// where it began. One pass alone is right only for a single tile, which can work in place.
struct Passes {
  Passes(int steps, int count) : count(count), each(steps / count), spare(steps % count) {}

  int count, each, spare;  // the first `spare` passes take one step more

  __host__ __device__ int steps_in(int pass) const { return each + (pass < spare ? 1 : 0); }
  __host__ __device__ int first_step(int pass) const { return pass * each + (pass < spare ? pass : spare); }
  int longest() const { return steps_in(0); }

  // Which of the two buffers a pass reads and writes.
  __host__ __device__ int source(int pass) const { return pass % 2; }
  __host__ __device__ int target(int pass) const { return count == 1 ? 0 : 1 - pass % 2; }
};

// The fewest passes of at most `longest` steps, in an even count.
inline Passes even_passes(int steps, int longest) {
  return {steps, 2 * std::max(1, ceil_div(steps, 2 * longest))};
}

// Long passes move the data less often, but waste more on halos. `time_of(steps)` estimates one pass.
template <class Estimate>
Passes quickest_passes(int steps, int longest, Estimate time_of) {
  const auto total = [&](Passes passes) { return passes.count * time_of(passes.longest()); };
  Passes best = even_passes(steps, 1);
  for (int length = 2; length <= longest; ++length) {
    const Passes passes = even_passes(steps, length);
    if (total(passes) < total(best)) best = passes;
  }
  return best;
}

constexpr int round_up(int value, int unit) { return ceil_div(value, unit) * unit; }

}  // namespace stencils
