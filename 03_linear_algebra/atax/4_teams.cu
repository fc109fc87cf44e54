// Teams of blocks, for rows that are too long for one SM. Each member holds a strip of columns, and posts its
// share of each dot product. It parks the row, and uses it again two steps later, when the other shares have
// come. Rows that fit one block run as before.
#include "blocks/mailbox.h"
#include "blocks/parking.h"
#include "whole_rows.h"

NEEDS(gpu, sm_70);

constexpr int batch = 2, count = parked_packs / batch * pack_size;

// The grid is members by teams. Warp r carries the messages for row r of each batch.
template <int width>
__global__ static void __launch_bounds__(most_threads)
    rows_in_teams(Mailbox mailbox, Matrix A, const real* x, PartialSums y) {
  __shared__ real warp_sums[2][batch][most_warps], dots[2][batch];
  const int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size, warps = blockDim.x / warp_size;
  const int j = (blockIdx.x * warps + warp) * warp_size * count + lane * width;
  const int steps = ceil_div(A.rows - blockIdx.y * batch, gridDim.y * batch);
  const int members = gridDim.x, first_slot = (blockIdx.y * batch + warp) * members;
  const Mailbox::Slots shares{first_slot + lane, warp_size, first_slot + members};

  Slice<count, width> xs, ys, rows[batch];
  xs.load(x + j, A.columns - j, warp_size);

  for (int s = 0; s < steps + 2; ++s) {
#pragma unroll
    for (int r = 0; r < batch; ++r) {
      const int i = (s * gridDim.y + blockIdx.y) * batch + r;
      rows[r].template load<Use::once>(A.row(i) + j, A.left(i, j), warp_size);
    }
    if (s >= 2 && warp < batch) {
      const real dot = warp_sum(mailbox.collect(s - 2, shares, mailbox.glance<slots_a_lane>(s - 2, shares)));
      if (lane == 0) dots[s % 2][warp] = dot;
    }
#pragma unroll
    for (int r = 0; r < batch; ++r) {
      const real sum = warp_sum(rows[r].dot(xs));
      if (lane == 0) warp_sums[s % 2][r][warp] = sum;
    }
    __syncthreads();

    if (s < steps && warp < batch) {
      const real share = warp_sum(lane < warps ? warp_sums[s % 2][warp][lane] : 0);
      if (lane == 0) mailbox.post(s, first_slot + blockIdx.x, share);
    }
#pragma unroll
    for (int r = 0; r < batch; ++r) {
      const Slice<count, width> old = swap_parked(s, r, rows[r]);
      if (s >= 2) ys.add(dots[s % 2][r], old);
    }
  }
  ys.store(y.part(blockIdx.y) + j, A.columns - j, warp_size);
}

PREPARED_RUNG(Atax p, Setup& setup) {
  if (p.ny <= longest_row || !can_launch_together()) return without_teams(p, setup);

  const auto kernel = rows_are_aligned(p.A, p.ny) ? rows_in_teams<pack_size> : rows_in_teams<1>;
  const int members = ceil_div(p.ny, make_parking(kernel, most_threads) * count);
  const int threads = ceil_div(p.ny, members * count * warp_size) * warp_size, bytes = parking_bytes(threads);
  const int teams = std::min(Setup::resident_blocks(kernel, threads, bytes) / members, ceil_div(p.nx, batch));
  if (teams == 0 || members > most_members)
    return without_teams(p, setup);  // too long even for the whole GPU

  const Mailbox mailbox(setup, teams * batch * members, /*sets=*/4);
  const PartialSums y(setup, Destination{p.y}, p.ny, teams);
  return [=] {
    launch_together(kernel, dim3(members, teams), threads, bytes, mailbox, Matrix{p.A, p.nx, p.ny}, p.x, y);
    finish(y);
  };
}
