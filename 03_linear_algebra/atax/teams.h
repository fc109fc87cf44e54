// The tuned form of 4_teams.cu. A member does not wait for the other shares of a row's dot product. It puts
// the row into a ring buffer, and takes it out two steps later, when they have come.
#pragma once

#include "../shared/matrix_vector/ring_buffer.h"
#include "device/mailbox.h"
#include "ptx/prefetch.h"
#include "whole_rows.h"

// The values that a thread takes from each row, if it takes `batch` rows in a step.
__host__ __device__ constexpr int values_per_row(int batch) { return vecs_per_step / batch * vec_size; }

// The grid is members by teams. Warp r carries the messages for row r of each batch.
template <int batch, int width>
__global__ static void __launch_bounds__(most_threads)
    rows_in_teams(Mailbox mailbox, Matrix A, const real* x, PartialSums y) {
  constexpr int count = values_per_row(batch);
  __shared__ real warp_sums[2][batch][most_warps], dots[2][batch];
  const int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size, warps = blockDim.x / warp_size;
  const int first_j = (blockIdx.x * warps + warp) * warp_size * count, j = first_j + lane * width;
  const int steps = ceil_div(A.rows - blockIdx.y * batch, gridDim.y * batch);
  const int members = gridDim.x, first_slot = (blockIdx.y * batch + warp) * members;
  const Mailbox::Slots shares{first_slot + lane, warp_size, first_slot + members};

  Vec<real, count> xs, ys = {}, rows[batch];
  load_striped<width>(xs, x + j, A.columns - j, warp_size);

  for (int s = 0; s < steps + 2; ++s) {
#pragma unroll
    for (int r = 0; r < batch; ++r) {
      const int i = (s * gridDim.y + blockIdx.y) * batch + r;
      load_striped<width, Hint::streaming>(rows[r], A.row(i) + j, A.left(i, j), warp_size);
    }
    // No registers are left for the next step's rows, but the L2 can have them ready.
#pragma unroll
    for (int r = 0; r < batch; ++r) {
      const int i = ((s + 1) * gridDim.y + blockIdx.y) * batch + r;
      prefetch_run(A.row(i) + first_j, min(A.left(i, first_j), warp_size * count), lane, warp_size);
    }
    Mailbox::Messages<slots_per_lane> messages;
    const bool receives = s >= 2 && warp < batch;
    if (receives) mailbox.look(messages, s - 2, shares);
    real sums[batch];
#pragma unroll
    for (int r = 0; r < batch; ++r) sums[r] = warp_sum(rows[r].dot(xs));
#pragma unroll
    for (int r = 0; r < batch && lane == 0; ++r) warp_sums[s % 2][r][warp] = sums[r];
    if (receives) {
      const real dot = warp_sum(mailbox.receive_sum(messages, s - 2, shares));
      if (lane == 0) dots[s % 2][warp] = dot;
    }
    __syncthreads();

    if (s < steps && warp < batch) {
      const real share = warp_sum(lane < warps ? warp_sums[s % 2][warp][lane] : 0);
      if (lane == 0) mailbox.send(s, first_slot + blockIdx.x, share);
    }
#pragma unroll
    for (int r = 0; r < batch; ++r) {
      const Vec<real, count> old = swap_with_ring(s, r, rows[r]);
      if (s >= 2) ys.add_scaled(dots[s % 2][r], old);
    }
  }
  store_striped<width>(y.part(blockIdx.y) + j, ys, A.columns - j, warp_size);
}

// One way to share out the rows: `count` teams, of `members` blocks each.
struct Teams {
  decltype(&rows_in_teams<1, 1>) kernel;
  int batch, members, threads, count;
};

// A step lasts at least half a message's trip, so the best teams are those that take the most rows in one.
// For about as many rows, the first way stays: it leaves fewer parts of y.
template <int batch>
static void improve(Teams& best, Atax p) {
  const auto kernel = rows_are_aligned(p.A, p.ny) ? rows_in_teams<batch, vec_size> : rows_in_teams<batch, 1>;
  const int warps_per_row = ceil_div(p.ny, warp_size * values_per_row(batch));
  const int most = allow_ring(kernel, most_threads) / warp_size;
  for (int warps = most; warps >= most / 2; --warps) {
    const int members = ceil_div(warps_per_row, warps),
              threads = ceil_div(warps_per_row, members) * warp_size;
    const int room = Setup::resident_blocks(kernel, threads, ring_bytes(threads));
    const int count = members <= most_senders ? std::min(room / members, ceil_div(p.nx, batch)) : 0;
    if (count * batch > tuned("atax.least_gain") * best.count * best.batch)
      best = {kernel, batch, members, threads, count};
  }
}

// No teams at all, if a row is too long even for the whole GPU.
static inline Teams plan_teams(Atax p) {
  Teams teams{};
  improve<2>(teams, p);
  improve<1>(teams, p);
  return teams;
}

static inline Job in_teams(Atax p, Setup& setup, Teams teams) {
  Mailbox mailbox(setup, teams.count * teams.batch * teams.members, /*buffers=*/4,
                  ceil_div(p.nx, teams.count));
  const PartialSums y(setup, Destination{p.y}, p.ny, teams.count);
  return [=]() mutable {
    launch_cooperative(teams.kernel, dim3(teams.members, teams.count), teams.threads,
                       ring_bytes(teams.threads), mailbox.for_next_launch(), Matrix{p.A, p.nx, p.ny}, p.x, y);
    finish(y);
  };
}
