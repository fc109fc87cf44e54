// The tuned form of 4_one_pass.cu. Each block keeps its own rows of a panel in shared memory until the
// panel's x is known, so they are not even read from the L2 again. Step s works on three panels:
//
//   panel s       update it, store it, send this block's column sums, and put it into the ring buffer
//   panel s - 1   add up the sums of all blocks, and send x
//   panel s - 2   receive x, take the panel out of the ring buffer, and multiply the two for w
#pragma once

#include "../shared/matrix_vector/ring_buffer.h"
#include "panel_sums.h"
#include "ptx/prefetch.h"
#include "two_passes.h"

constexpr int most_threads = 512;
static_assert(batch == vecs_per_step);

struct alignas(16) RowValues {
  real u1, u2, y, w;
};

// Hides that a value never changes. The compiler would work out every address of a piece ahead of the loop,
// and run out of registers.
__device__ __forceinline__ int opaque(int value) {
  asm volatile("" : "+r"(value));
  return value;
}

// A block's threads stand in `down` rows of `across`. Each takes a Vec from `batch` rows of the panel.
template <int width>
__global__ static void __launch_bounds__(most_threads)
    one_pass(Mailbox mailbox, Gemver p, int across, int down) {
  __shared__ RowValues row_values[most_threads];
  __shared__ __align__(16) real column_sums[2][most_threads * vec_size], panel_x[2][most_threads];

  const int thread = threadIdx.x, x = thread % across * width, y = thread / across;
  const int columns = across * vec_size, panels = ceil_div(p.n, columns);
  const int first_i = blockIdx.x * down * batch, rows = min(down * batch, p.n - first_i);
  const int my_rows = rows - y * batch;
  PanelSums messages(mailbox, p, columns);

  Vec<real> piece[batch] = {}, v1, v2;  // rows that do not exist are never loaded, and must count as 0
  real* corner = p.A + static_cast<size_t>(first_i + y * batch) * p.n + x;
  // Single floats are so many that one branch around a row costs less than a test for each.
  const auto may_exist = [&](int r) { return vec_size / width < 4 || r < my_rows; };
  const auto fetch = [&](int j) {
    const int n = opaque(p.n);
    load_striped<width>(v1, p.v1 + j, p.n - j, across);
    load_striped<width>(v2, p.v2 + j, p.n - j, across);
#pragma unroll
    for (int r = 0; r < batch; ++r) {
      if (may_exist(r)) load_striped<width>(piece[r], corner + r * n, r < my_rows ? p.n - j : 0, across);
    }
  };
  // Loads come in bursts, with the arithmetic and a barrier in between. Prefetching a panel further ahead
  // keeps the memory busy meanwhile. Two neighbours share their sectors, so they take every other row each.
  const auto prefetch_panel = [&](int panel) {
    const int n = opaque(p.n), place = opaque(x) / width, j = panel * columns + place / 2 * sector_size;
    const real* const first = p.A + (static_cast<size_t>(first_i + y * batch + place % 2) * n + j);
#pragma unroll
    for (int r = 0; r < batch; r += 2) {
      if (j < n && r + place % 2 < my_rows) prefetch(first + r * n);
    }
  };
  const int i = first_i + thread;
  const RowValues mine = thread < rows ? RowValues{p.u1[i], p.u2[i], p.y[i], p.w[i]} : RowValues{};
  fetch(x);
  prefetch_panel(1);
  row_values[thread] = mine;
  __syncthreads();

  real w[batch] = {};
  for (int s = 0; s < panels + 2; ++s) {
    const int j = s * columns + x, n = opaque(p.n);
    Vec<real> xs, sums = {};
    if (s < panels) {
#pragma unroll
      for (int r = 0; r < batch; ++r) {
        const RowValues& row = row_values[y * batch + r];
        piece[r].add_scaled(row.u1, v1);
        piece[r].add_scaled(row.u2, v2);
        if (may_exist(r))
          store_striped<width, Hint::streaming>(corner + r * n, piece[r], r < my_rows ? p.n - j : 0, across);
        sums.add_scaled(row.y, piece[r]);
      }
      if (y < down) store_striped<width>(&column_sums[s % 2][y * columns + x], sums, columns, across);
    }
    if (s >= 1 && s <= panels) messages.send_x(s - 1);
    if (s >= 2 && thread < columns) panel_x[s % 2][thread] = messages.receive_x(s - 2);
    __syncthreads();

    if (s < panels && thread < columns) {
      real sum = 0;
#pragma unroll 4
      for (int k = 0; k < down; ++k) sum += column_sums[s % 2][k * columns + thread];
      messages.send_sum(s, sum);
    }
    load_striped<width>(xs, &panel_x[s % 2][x], s >= 2 ? columns : 0, across);
#pragma unroll
    for (int r = 0; r < batch; ++r) {
      const real share = swap_with_ring(s, r, piece[r]).dot(xs);
      if (s >= 2) w[r] += share;
    }

    corner += columns;
    fetch(j + columns);
    prefetch_panel(s + 2);
    if (s < panels) messages.poll_sums(s);
    if (s >= 1 && s <= panels) messages.poll_x(s - 1);
  }

  // Each row's w is spread over `across` threads. A warp adds it up, in the memory of the ring buffer.
  real* const shares = reinterpret_cast<real*>(ring());
  __syncthreads();
#pragma unroll
  for (int r = 0; r < batch; ++r) {
    if (r < my_rows) shares[(y * batch + r) * across + x / width] = w[r];
  }
  __syncthreads();
  for (int row = thread / warp_size; row < rows; row += blockDim.x / warp_size) {
    real sum = 0;
#pragma unroll 1
    for (int k = thread % warp_size; k < across; k += warp_size) sum += shares[row * across + k];
    sum = warp_sum(sum);
    if (thread % warp_size == 0) p.w[first_i + row] = row_values[row].w + p.alpha * sum;
  }
}

// The rows are shared out evenly, and the panel is as wide as the threads allow: a thread for each column's
// messages, a warp to own it, and whole 128-byte lines of each row, or halves if there are few.
class OnePass {
 public:
  explicit OnePass(Gemver p)
      : p_(p),
        kernel_(rows_are_aligned(p.A, p.n) ? one_pass<vec_size> : one_pass<1>),
        threads_(allow_ring(kernel_, most_threads)) {
    const int most_blocks =
        std::min(Setup::resident_blocks(kernel_, threads_, ring_bytes(threads_)), most_senders);
    down_ = std::max(vec_size, ceil_div(p.n, most_blocks * batch));
    blocks_ = ceil_div(p.n, down_ * batch);
    const int most_across = std::min(threads_ / down_, blocks_ * (threads_ / warp_size) / vec_size);
    across_ = most_across >= 16 ? most_across / 8 * 8 : most_across / 4 * 4;
  }

  // Pieces of a row under 128 bytes would waste the memory's time.
  bool can_run() const { return across_ >= 8 && can_launch_cooperative(); }

  Job job(Setup& setup) const {
    const int columns = across_ * vec_size;
    Mailbox mailbox(setup, (blocks_ + 1) * columns, /*buffers=*/2, ceil_div(p_.n, columns));
    return [mailbox, *this]() mutable {
      launch_cooperative(kernel_, blocks_, threads_, ring_bytes(threads_), mailbox.for_next_launch(), p_,
                         across_, down_);
    };
  }

 private:
  Gemver p_;
  decltype(&one_pass<1>) kernel_;
  int threads_, blocks_, across_, down_;
};
