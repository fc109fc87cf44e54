// Each warp owns a piece. Total the pieces, scan the totals in the same way, then scan each piece from the
// total of those before it.
#include "scan.h"

constexpr int rows = 16, piece = 32 * rows, warps = 4;

// Writes the running sums if there is a `y`, and otherwise only each piece's total.
__global__ static void scan_pieces(int n, const real* x, real* y, real* totals) {
  const int own = blockIdx.x * warps + threadIdx.y, lane = threadIdx.x, first = own * piece + lane;
  if (own * piece >= n) return;
  real values[rows];
  for (int r = 0; r < rows; ++r) values[r] = first + 32 * r < n ? x[first + 32 * r] : 0;

  if (y == nullptr) {
    real sum = 0;
    for (const real value : values) sum += value;
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0U, sum, gap);
    if (lane == 0) totals[own] = sum;
    return;
  }
  real before = own > 0 ? totals[own - 1] : 0;
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    real sum = values[r];
    for (int gap = 1; gap < 32; gap *= 2) {
      const real earlier = __shfl_up_sync(~0U, sum, gap);
      if (lane >= gap) sum += earlier;
    }
    if (first + 32 * r < n) y[first + 32 * r] = before + sum;
    before += __shfl_sync(~0U, sum, 31);
  }
}

static void scan(int n, const real* x, real* y, real* room) {
  const int pieces = ceil_div(n, piece), blocks = ceil_div(pieces, warps);
  if (pieces > 1) {
    scan_pieces<<<blocks, dim3(32, warps)>>>(n, x, nullptr, room);
    scan(pieces, room, room, room + pieces);
  }
  scan_pieces<<<blocks, dim3(32, warps)>>>(n, x, y, room);
}

RUNG(Scan p) { scan(p.n, p.x, p.y, p.room); }
