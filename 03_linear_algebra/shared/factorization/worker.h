// What a block does with one tile: subtract the products of all earlier steps as other blocks publish them,
// then take its own 64 steps, a strip at a time (strip.h), and publish those (packed_factor.h).
#pragma once

#include "dataflow.h"
#include "gemm/loaders/predicated.h"
#include "strip.h"

// The two factors: in each step, an element loses left[step][its row] * right[step][its column].
enum Side { left, right };

// A tile's place, counted in tiles, and the stage in which it is finished.
struct TileTask {
  int row, column, stage;
};

template <Kind kind>
class TileWorker {
  using T = ValueOf<kind>;
  static constexpr bool cholesky = kind == Kind::cholesky;
  static constexpr unsigned ring = ring_steps<T>;

 public:
  struct Shared {
    Ring<T> factors;  // by side
    SharedRow<T> strip_rows[strip];
    Vec<T, strip> strip_columns[cholesky ? 1 : tile_size];
  };

  __device__ __forceinline__ TileWorker(const TileJob<kind>& job, PackedFactor<T> lefts,
                                        PackedFactor<T> rights, TileTask task, Shared& shared)
      : shared_(shared),
        below_(kind == Kind::solve || (kind == Kind::lu && task.row > task.column)),
        diagonal_(!below_ && task.row == task.column),
        own_(task.stage * tile_size),
        steps_(min(tile_size, ceil_div(job.steps - task.stage * tile_size, slab) * slab)),
        lefts_{lefts.tile(task.row, 0)},
        rights_{rights.tile(task.column, 0)},
        output_(job.output.from(task.row * tile_size, task.column * tile_size)) {
    published_ = (my_side() == left ? lefts_.band : rights_.band) + own_ * tile_size + my_line();
    load(0);
    tile_.load(job.input.from(task.row * tile_size, task.column * tile_size), diagonal_);
    if constexpr (cholesky) {
      r_ = job.r.tile(task.column, task.stage);
      mirror_ = job.output.from(task.column * tile_size, task.row * tile_size).corner;

      // Raising the diagonal by a little more than the Gram matrix's own rounding keeps the pivots positive,
      // even for columns that are dependent as far as a float can tell.
      if (diagonal_ && sizeof(real) == 4)
        tile_.for_each([](int i, int j, T& element) { element *= i == j ? 1 + 0x1p-46 : 1; });
    }
  }

  __device__ __forceinline__ void run() {
#pragma unroll 1
    for (unsigned step = 0; step < own_; step += slab) {
      poll_until([&] { return lefts_.next.has_come() & rights_.next.has_come(); },
                 [&] { lefts_.load(), rights_.load(); });
      lefts_.store(factor(left, step));
      rights_.store(factor(right, step));
      load(step + slab);  // after the barrier, the compiler would put it off until late in the arithmetic
      __syncthreads();
      tile_.template subtract<slab>(factor(left, step), factor(right, step));
    }
    if (diagonal_) return take_own_steps<right, true>();
    below_ ? take_own_steps<left, false>() : take_own_steps<right, false>();
  }

 private:
  // Within a strip, half of the threads take a row each, and half a column.
  __device__ static Side my_side() { return threadIdx.x < tile_size ? left : right; }
  __device__ static unsigned my_line() { return threadIdx.x % tile_size; }

  __device__ SharedRow<T>* factor(Side side, unsigned step) const {
    return &shared_.factors[side][step % ring];
  }

  // Starts on the slab that begins with `step`. Of its own steps, a tile loads only the other factor.
  __device__ __forceinline__ void load(unsigned step) {
    if (step < own_ || (!below_ && !diagonal_)) lefts_.load();
    if (step < own_ || below_) rights_.load();
  }

  // A tile makes the factor on one `side`. On the diagonal LU makes both, and Cholesky's two are the same.
  template <Side side, bool diagonal>
  __device__ __forceinline__ void take_own_steps() {
    constexpr bool both = diagonal && !cholesky;
    SlabLoader<T>& other = side == left ? rights_ : lefts_;
    unsigned step = 0;
#pragma unroll 1
    for (;; step += strip) {
      if (!diagonal && step % slab == 0) {
        poll_until([&] { return other.next.has_come(); }, [&] { other.load(); });
        other.store(factor(side == left ? right : left, step));
      } else if (!diagonal && step + strip < steps_) {
        other.load();  // any sooner, and the next slab would seldom be there
      }
      if (side == left || both) tile_.store_columns(step, shared_.strip_columns);
      if (side == right) tile_.store_rows(step, shared_.strip_rows);
      __syncthreads();
      if (my_side() == side) {
        finish_line<side, diagonal>(step);
      } else if (both) {
        finish_line<left, diagonal>(step);
      } else if (step > 0) {
        store<side, diagonal>(step - strip);
      }
      __syncthreads();
      if (step + strip >= steps_) break;
      tile_.template subtract<strip>(factor(diagonal && cholesky ? right : left, step), factor(right, step));
      if (both && ring < tile_size && step + strip == ring) store_both(step);
    }
    if (both) return store_both(step);
    if (my_side() != side) store<side, diagonal>(step);
  }

  // Lines that lie before the strip's pivots give nonsense, which only ever reaches finished elements.
  template <Side side, bool diagonal>
  __device__ __forceinline__ void finish_line(unsigned step) {
    Vec<T, strip> line = shared_.strip_columns[side == left ? my_line() : 0];
#pragma unroll
    for (int k = 0; k < strip; ++k) line[k] = -(side == left ? line[k] : shared_.strip_rows[k][my_line()]);
    if (diagonal) {
      factor_strip<side == right, cholesky>(line, shared_.strip_rows, step);
    } else {
      solve_strip<side == right || kind == Kind::solve>(line, factor(side == left ? right : left, step),
                                                        step);
    }
#pragma unroll
    for (int k = 0; k < strip; ++k) {
      factor(side, step)[k][my_line()] = line[k];
      if (kind != Kind::solve || output_.columns > tile_size) publish(published_ + k * tile_size, line[k]);
    }
    published_ += strip * tile_size;
  }

  // Half of the threads copy a strip from the ring to the output. Neighbours take neighbours in a row.
  template <Side side, bool diagonal>
  __device__ __forceinline__ void store(unsigned step) const {
    constexpr int down = side == left ? strip : 1;
    const int k = my_line() % strip, top = side == left ? my_line() / strip : step,
              j = side == left ? step + k : my_line();
    const int rows = j < output_.columns ? output_.rows : 0;
    real values[strip];
#pragma unroll
    for (int e = 0; e < strip; ++e)
      values[e] = side == left ? factor(left, step)[k][top + e * down] : factor(right, step)[e][j];
#pragma unroll
    for (int e = 0; e < strip; ++e) {
      const int i = top + e * down;
      const bool is_mine = !diagonal || (side == left ? j <= i : cholesky ? j >= i : j > i);
      store_if(i < rows && (is_mine || cholesky), &output_.at(i, j), is_mine ? values[e] : 0);
      // R goes to the solve too, and the output's tile across the diagonal gets zeros.
      if (cholesky) publish(r_ + i * tile_size + j, values[e]);
      if (cholesky && !diagonal) store_if(i < output_.columns, mirror_ + i * output_.stride + j, real{0});
    }
  }

  // With no idle threads, this waits until the ring is full, so as not to hold up the pivots.
  __device__ __forceinline__ void store_both(unsigned last) const {
#pragma unroll 1
    for (unsigned step = last / ring * ring; step <= last; step += strip)
      my_side() == left ? store<left, true>(step) : store<right, true>(step);
  }

  Shared& shared_;
  bool below_, diagonal_;  // where the tile lies
  unsigned own_, steps_;   // its first step, and how many it has
  SlabLoader<T> lefts_, rights_;
  Submatrix<real> output_;
  Tile<T> tile_;
  T* published_;
  real *r_, *mirror_;
};
