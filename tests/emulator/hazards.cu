// Kernels with and without the faults that `make explain` looks for.
#include "expect.h"

struct alignas(16) Pack {
  float at[4];
};

__device__ Pack splat(float x) { return {{x, x, x, x}}; }
__device__ float first_of(Pack pack) { return pack.at[0]; }

// Structs go in as a function's result and out as its argument, which compilers are apt to hide.
__global__ void exchange(float* out, bool first_barrier, bool second_barrier) {
  __shared__ Pack packs[64];
  for (int round = 0; round < 2; ++round) {
    packs[threadIdx.x] = splat(round);  // exchange writes
    if (first_barrier) __syncthreads();
    out[threadIdx.x] = first_of(packs[63 - threadIdx.x]);  // exchange reads
    if (second_barrier) __syncthreads();
  }
}

// Halves of a warp each meet with the mask, and read the lane `partner` away.
__global__ void within_warp(float* out, unsigned mask, int partner) {
  extern __shared__ float cells[];
  cells[threadIdx.x] = 1;  // warp writes
  if (mask != 0) __syncwarp(threadIdx.x % 32 < 16 || mask == ~0U ? mask : ~mask);
  out[threadIdx.x] = cells[threadIdx.x ^ partner];  // warp reads
}

__global__ void one_cell(bool same_value) {
  __shared__ int flag;
  flag = same_value ? 1 : threadIdx.x;  // all write
}

__global__ void count(float* out, bool clear, bool wait) {
  __shared__ float total;
  if (clear && threadIdx.x == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, 1.0F);  // counts
  if (wait) __syncthreads();
  *out = total;  // reads the count
}

__shared__ char letters[64];

__global__ void bytes(float* out) {
  letters[threadIdx.x] = 'a';
  out[threadIdx.x] = letters[threadIdx.x];
}

// Only the first block fills the whole tile.
__global__ void stale(float* out) {
  __shared__ float tile[32];
  if (blockIdx.x == 0 || threadIdx.x != 7) tile[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = tile[31 - threadIdx.x];  // stale read
}

__global__ void reach(float* out, long global, int shared, int column) {
  __shared__ float tile[4][8], neighbour[32];
  neighbour[threadIdx.x] = 0;
  float* cells = &tile[0][0];
  if (threadIdx.x != 5) return;
  cells[shared] = 1;     // shared reach
  tile[1][column] = 1;   // column reach
  out[0] = out[global];  // global reach
}

static float* out = managed<float>(64);

// clang-format off
int main(int, char** argv) {
  return run_case(argv, {
    {"both_barriers", [] { exchange<<<2, 64>>>(out, true, true); }},
    {"no_first_barrier", [] { exchange<<<2, 64>>>(out, false, true); }},
    {"no_second_barrier", [] { exchange<<<2, 64>>>(out, true, false); }},
    {"syncwarp", [] { within_warp<<<2, 64, 256>>>(out, ~0U, 17); }},
    {"half_syncwarp", [] { within_warp<<<2, 64, 256>>>(out, 0xffff, 1); }},
    {"no_syncwarp", [] { within_warp<<<1, 32, 256>>>(out, 0, 1); }},
    {"beyond_mask", [] { within_warp<<<1, 32, 256>>>(out, 0xffff, 16); }},
    {"beyond_warp", [] { within_warp<<<1, 64, 256>>>(out, ~0U, 32); }},
    {"same_value", [] { one_cell<<<2, 64>>>(true); }},
    {"different_values", [] { one_cell<<<1, 2>>>(false); }},
    {"atomics", [] { count<<<2, 64>>>(out, true, true); }},
    {"atomics_read_early", [] { count<<<1, 64>>>(out, true, false); }},
    {"atomics_not_cleared", [] { count<<<1, 64>>>(out, false, true); }},
    {"bytes", [] { bytes<<<2, 64>>>(out); }},
    {"stale", [] { stale<<<2, 32>>>(out); }},
    {"last_elements", [] { reach<<<1, 32>>>(out, 63, 31, 7); }},
    {"past_global", [] { reach<<<1, 32>>>(out, 64, 0, 0); }},
    {"before_global", [] { reach<<<1, 32>>>(out, -1, 0, 0); }},
    {"far_from_global", [] { reach<<<1, 32>>>(out, 1L << 31, 0, 0); }},
    {"past_shared", [] { reach<<<1, 32>>>(out, 0, 32, 0); }},
    {"past_row", [] { reach<<<1, 32>>>(out, 0, 0, 8); }},
    {"past_dynamic", [] { within_warp<<<1, 64, 64>>>(out, ~0U, 1); }},
  });
}
// clang-format on
