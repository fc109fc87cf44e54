// Moving a slab of an operand, `lines` wide and `depth` deep, into shared memory. It goes in two halves:
// `fetch` starts the loads into registers, and `stash` waits for them. Arithmetic placed in between hides
// their latency.
#pragma once

#include "blocks/product/product.h"
#include "blocks/product/run.h"

constexpr int slab_threads = 256;

// Lines run across, so that one load gives a thread four of them. The padding turns the next k by four banks.
template <int lines, int depth>
using Slab = real[depth][lines + 4];

template <int lines, int depth>
class SlabLoader {
 public:
  // Of the operand's `line_count` lines from `first_line` on, those past the slab's width are left alone.
  __device__ SlabLoader(const Operand& operand, int first_line, int line_count, int length)
      : operand_(operand), aligned_(Quad::fits(operand.data, operand.stride)), length_(length) {
    // Neighbouring threads take neighbouring addresses, whichever way the lines run.
    const int thread = static_cast<int>(threadIdx.x);
    line_ = operand.lines_are_rows ? thread / depth * 4 : thread % (lines / 4) * 4;
    k_ = operand.lines_are_rows ? thread % depth : thread / (lines / 4);
    lines_left_ = line_count - line_;
    const ptrdiff_t line = first_line + line_, k = k_;
    operand_.data += operand.lines_are_rows ? line * operand.stride + k : k * operand.stride + line;
    if (operand.adjustments != nullptr) operand_.adjustments += line;
  }

  __device__ __forceinline__ void fetch(int first_k) {
    const ptrdiff_t stride = operand_.stride;
    depth_left_ = length_ - first_k - k_;
    if (operand_.lines_are_rows) {
      const real* const from = operand_.data + first_k;
      const int count = depth_left_ > 0 ? lines_left_ : 0;
#pragma unroll
      for (int q = 0; q < quads; ++q) {
#pragma unroll
        for (int e = 0; e < 4; ++e)
          held_[q].at[e] = q * line_jump + e < count ? from[(q * line_jump + e) * stride] : 0;
      }
    } else {
      const real* const from = operand_.data + first_k * stride;
#pragma unroll
      for (int q = 0; q < quads; ++q) {
        held_[q] =
            Quad::load(from + q * k_jump * stride, q * k_jump < depth_left_ ? lines_left_ : 0, aligned_);
      }
    }
  }

  __device__ __forceinline__ void stash(Slab<lines, depth>& slab) {
    const int across = operand_.lines_are_rows ? line_jump : 0, down = operand_.lines_are_rows ? 0 : k_jump;
    if (operand_.adjustments != nullptr) {
#pragma unroll
      for (int q = 0; q < quads; ++q) {
#pragma unroll
        for (int e = 0; e < 4; ++e) {
          const int line = q * across + e;
          if (line < lines_left_ && q * down < depth_left_)
            held_[q].at[e] = operand_.adjustments[line](held_[q].at[e]);
        }
      }
    }
#pragma unroll
    for (int q = 0; q < quads; ++q)
      *reinterpret_cast<Quad*>(&slab[k_ + q * down][line_ + q * across]) = held_[q];
  }

 private:
  static constexpr int quads = lines * depth / 4 / slab_threads;
  static constexpr int line_jump = lines / quads, k_jump = depth / quads;  // between a thread's quads

  Operand operand_;
  bool aligned_;
  int length_;
  int line_, k_;  // of this thread's first quad
  int lines_left_, depth_left_ = 0;
  Quad held_[quads] = {};
};
