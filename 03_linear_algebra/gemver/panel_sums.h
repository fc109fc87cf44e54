// How the blocks of one_pass.h agree on a panel's x. If each collected the column sums of all the others, the
// messages would outweigh the matrix. So each column has an owner: one warp, which collects that column's
// sums and sends x[j] for everyone.
#pragma once

#include "device/mailbox.h"
#include "gemver.h"

// Every thread of the grid has one. `s` is always the number of the panel in question.
class PanelSums {
 public:
  // The slots are a row of sums for each block, then a row for x. Each block's last warps are its owners.
  __device__ PanelSums(const Mailbox& mailbox, const Gemver& p, int columns)
      : mailbox_(mailbox), p_(p), columns_(columns), x_row_(gridDim.x * columns) {
    const int owners = ceil_div(columns, gridDim.x), from_end = (blockDim.x - 1 - threadIdx.x) / warp_size;
    owned_ = from_end < owners ? blockIdx.x * owners + from_end : columns;
  }

  // Thread c sends this block's sum for column c.
  __device__ __forceinline__ void send_sum(int s, real sum) const {
    mailbox_.send(s, blockIdx.x * columns_ + threadIdx.x, sum);
  }

  // The two polls only start loads. Called after those of the next panel, their answers come with
  // it.
  __device__ __forceinline__ void poll_sums(int s) {
    if (owned_ >= columns_) return;
    const int j = s * columns_ + owned_;
    const bool writes_x = j < p_.n && threadIdx.x % warp_size == 0;
    old_x_ = writes_x ? p_.x[j] : 0;
    z_ = writes_x ? p_.z[j] : 0;
    mailbox_.look(sums_, s, sum_slots());
  }

  __device__ __forceinline__ void send_x(int s) {
    if (owned_ >= columns_) return;
    const real x = old_x_ + (z_ + p_.beta * warp_sum(mailbox_.receive_sum(sums_, s, sum_slots())));
    if (threadIdx.x % warp_size > 0) return;
    mailbox_.send(s, x_row_ + owned_, x);
    if (s * columns_ + owned_ < p_.n) p_.x[s * columns_ + owned_] = x;
  }

  __device__ __forceinline__ void poll_x(int s) { mailbox_.look(x_, s, x_slot()); }

  // Thread c gets x for column c.
  __device__ __forceinline__ real receive_x(int s) { return mailbox_.receive_sum(x_, s, x_slot()); }

 private:
  __device__ Mailbox::Slots sum_slots() const {
    const int lane = threadIdx.x % warp_size;
    return {lane * columns_ + owned_, warp_size * columns_, x_row_};
  }
  __device__ Mailbox::Slots x_slot() const {
    return {x_row_ + static_cast<int>(threadIdx.x), 1, x_row_ + columns_};
  }

  const Mailbox mailbox_;
  const Gemver p_;
  int columns_, x_row_, owned_;
  real old_x_ = 0, z_ = 0;
  Mailbox::Messages<slots_per_lane> sums_{};
  Mailbox::Messages<1> x_{};
};
