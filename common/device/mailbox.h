// Single values that blocks send each other in every step, through a few slots that are used again and again.
// Each shares a word of device/grid_sync.h with a stamp, which falls from step to step and from launch to
// launch. So the words of earlier steps need no clearing.
#pragma once

#include "device/grid_sync.h"
#include "device/warp.h"

// One warp polls a value from each of this many blocks at once.
constexpr int slots_per_lane = 5, most_senders = slots_per_lane * warp_size;

class Mailbox {
  static constexpr int halves = sizeof(real) / 4;  // a double travels as two words

 public:
  // The slots first, first + stride and so on, below `end`.
  struct Slots {
    int first, stride, end;
  };

  template <int count>
  using Messages = Incoming<double, count, halves>;

  // Step s uses the slots of buffer s % buffers, a power of two. So nobody may send step s + buffers before
  // all have received step s.
  Mailbox(Setup& setup, int slots, int buffers, int steps)
      : slots_(slots),
        buffers_(buffers),
        steps_(steps),
        words_(setup.scratch<double>(buffers * slots * halves)) {}

  // The kernel's argument. The words are cleared before the first launch, and if the stamps run out.
  const Mailbox& for_next_launch() {
    if (first_stamp_ < 2 * steps_) {
      CUDA_CHECK(cudaMemsetAsync(words_, sentinel & 0xff, buffers_ * slots_ * halves * sizeof(double)));
      first_stamp_ = sentinel;
    }
    first_stamp_ -= steps_;
    return *this;
  }

  __device__ void send(int step, int slot, real value) const {
    int bits[halves];
    memcpy(bits, &value, sizeof value);
    volatile double* const place = address(step, slot);
#pragma unroll
    for (int h = 0; h < halves; ++h) place[h] = __hiloint2double(first_stamp_ - step, bits[h]);
  }

  template <int count>
  __device__ __forceinline__ void look(Messages<count>& messages, int step, Slots slots) const {
    messages.look(address(step, slots.first), slots.stride * halves, (slots.end - slots.first) * halves);
  }

  // The sum of those slots, after a first look at them.
  template <int count>
  __device__ __forceinline__ real receive_sum(Messages<count>& messages, int step, Slots slots) const {
    const unsigned bound = first_stamp_ - step + 1;
    poll_until([&] { return messages.has_come(bound); }, [&] { look(messages, step, slots); });
    real sum = 0;
#pragma unroll
    for (const auto& words : messages.words) {
      const int low = __double2loint(words[0]), high = __double2loint(words[halves - 1]);
      if constexpr (halves == 1) sum += __int_as_float(low);
      if constexpr (halves == 2) sum += __hiloint2double(high, low);
    }
    return sum;
  }

 private:
  __device__ double* address(int step, int slot) const {
    return words_ + ((step & (buffers_ - 1)) * slots_ + slot) * halves;
  }

  int slots_, buffers_;
  unsigned steps_, first_stamp_ = 0;
  double* words_;
};
