// A multistage pipeline: both operands' tiles pass through a ring of buffers in shared memory, so the loads
// run some steps ahead of the arithmetic.
#pragma once

#include "device/vec.h"
#include "gemm/scheduler/schedule.h"
#include "ptx/cp_async.h"

// Whether the operands, or those that are asked about, can be copied 16 bytes at a time.
template <bool of_a = true, bool of_b = true>
__device__ __forceinline__ bool fits_vecs(const Product& p) {
  const auto fits = [&](const Operand& operand, int lines) {
    return rows_are_aligned(operand.data, operand.stride) &&
           (operand.lines_are_rows ? p.k : lines) % vec_size == 0;
  };
  return (!of_a || fits(p.a, p.m)) && (!of_b || fits(p.b, p.n));
}

// Steps count from the task's first. Past its last, the operands seem to end, so nothing more is read.
template <class LoaderOfA, class LoaderOfB, int depth, int count>
class Stages {
 public:
  struct Buffer {
    typename LoaderOfA::Tile a;
    typename LoaderOfB::Tile b;
  };

  __device__ Stages(void* ring, const Product& p, const Task& task, int term)
      : steps(task.end_step - task.first_step),
        first_step_(task.first_step),
        ring_(static_cast<Buffer*>(ring)),
        a_(p.left(term), task.top, p.m, min(p.k, task.end_step * depth)),
        b_(p.right(term), task.left, p.n, min(p.k, task.end_step * depth)) {}

  __device__ Buffer& operator[](unsigned step) const { return ring_[step % count]; }

  // A step's loads are started for a, and then for b. Those by cp.async become one group.
  __device__ __forceinline__ void start_a(unsigned step) { a_.start((*this)[step].a, first_k(step)); }
  __device__ __forceinline__ void start_b(unsigned step) {
    b_.start((*this)[step].b, first_k(step));
    __pipeline_commit();
  }

  // Waits until the whole block has a step's tiles, when `ahead` later steps have been started.
  template <int ahead, bool may_adjust>
  __device__ __forceinline__ void finish(unsigned step) {
    __pipeline_wait_prior(ahead);
    if (may_adjust && step < steps) {
      a_.adjust((*this)[step].a, first_k(step));
      b_.adjust((*this)[step].b, first_k(step));
    }
    a_.finish((*this)[step].a);
    b_.finish((*this)[step].b);
    __syncthreads();
  }

  // After this, the buffers are free for other uses.
  __device__ __forceinline__ void drain() {
    __pipeline_wait_prior(0);
    __syncthreads();
  }

  const unsigned steps;

 private:
  __device__ int first_k(unsigned step) const { return (first_step_ + step) * depth; }

  int first_step_;
  Buffer* ring_;
  LoaderOfA a_;
  LoaderOfB b_;
};
