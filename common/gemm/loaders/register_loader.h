// Brings tiles of an operand into shared memory by way of registers, on any GPU. `start` begins the loads and
// `finish` stores them, so arithmetic placed in between hides their latency. On the way, rows are transposed.
// The registers hold one tile, so this loader needs a ring of two stages.
#pragma once

#include "gemm/loaders/predicated.h"
#include "gemm/product.h"

// A thread holds a few Vecs, each of neighbouring lines at one k. Neighbouring threads take neighbouring
// addresses: along the depth if the lines are rows, else across the lines, `width` of them in each load.
template <int lines, int depth, bool lines_are_rows, int threads, int width>
class RegisterLoader {
 public:
  // One load of this gives a thread several lines. The padding moves each k on by four banks.
  struct alignas(16) Tile {
    real at[depth][lines + vec_size];
  };

  __device__ RegisterLoader(const Operand& operand, int first_line, int line_count, int length)
      : operand_(operand), first_line_(first_line), line_count_(line_count), length_(length) {}

  // Zeros stand in for what lies past the depth.
  __device__ __forceinline__ void start(Tile& /*tile*/, int first_k) {
    if (first_k + depth > length_) {
      memset(held_, 0, sizeof held_);
      if (first_k >= length_) return;  // without this branch, the compiler would put off the loads
    }
    const real* const from = worked_out(operand_.data + offset(0, first_k + k_of(0)));
#pragma unroll
    for (int v = 0; v < count * run; v += loaded) {
      const int i = v / run, e = v % run;
      const real* const source = worked_out(from + offset(source_line(i, e), k_of(i, 0)));
      if (first_k + k_of(i) < length_) store_vec(&held_[i][e], load_vec<loaded>(source));
    }
  }

  __device__ __forceinline__ void adjust(Tile& /*tile*/, int first_k) {
    if (operand_.adjustments == nullptr) return;
#pragma unroll
    for (int v = 0; v < count * run; ++v) {
      // A value at a time, these loads would keep the L1 cache busier than the whole product does.
      const auto of_lines = load_vec<run>(in_global(operand_.adjustments) + source_line(v / run, 0));
      // Inside an `if`, the compiler would load them anew for each Vec, though they share their lines.
      const real adjusted = of_lines[v % run](held_[v / run][v % run]);
      held_[v / run][v % run] = first_k + k_of(v / run) < length_ ? adjusted : 0;
    }
  }

  __device__ __forceinline__ void finish(Tile& tile) const {
#pragma unroll
    for (int i = 0; i < count; ++i) store_vec(&tile.at[k_of(i)][line_of(i)], held_[i]);
  }

 private:
  static constexpr int run = lines_are_rows ? vec_size : width, loaded = lines_are_rows ? 1 : width;
  static constexpr unsigned count = lines * depth / run / threads,
                            across = lines_are_rows ? depth : lines / run;

  // Where a thread's i-th Vec is in the tile.
  __device__ static int k_of(int i, unsigned thread = threadIdx.x % threads) {
    return lines_are_rows ? thread % across : i * threads / across + thread / across;
  }
  __device__ static int line_of(int i, unsigned thread = threadIdx.x % threads) {
    return run *
           (lines_are_rows ? i * threads / across + thread / across : i * threads % across + thread % across);
  }

  // Sums past the edge are never written, so the last line may stand in for those beyond it.
  __device__ int source_line(int i, int e) const {
    return min(first_line_ + line_of(i) + e, line_count_ - loaded);
  }

  // No array has 2^31 values, and 32-bit offsets take fewer instructions.
  __device__ unsigned offset(unsigned line, unsigned k) const {
    return lines_are_rows ? line * operand_.stride + k : k * operand_.stride + line;
  }

  Operand operand_;
  int first_line_, line_count_, length_;
  Vec<real, run> held_[count] = {};
};
