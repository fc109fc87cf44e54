// One sweep a digit, with less work for each key. Places come from plain atomics, and their order is checked
// afterwards (../shared/tile_sort.h). The look-back asks several tiles at once, and the first count has no
// bank conflicts. A few keys are sorted by a single block.
#include "../shared/tile_sort.h"
#include "device/grid_sync.h"
#include "ptx/dependent_launch.h"
#include "sort.h"

namespace {

constexpr int passes = 4, count_threads = passes * digits;
constexpr unsigned is_count = 1U << 30, is_prefix = 1U << 31;
constexpr int looks = 4;  // tiles that a thread looks back at in one trip
constexpr int most_in_one_tile = 20 * digits;

// Lanes count in different `copies` of the histograms; with 32, each has its own bank. It also clears the
// status.
__global__ void __launch_bounds__(count_threads)
    count_digits(Sort p, int copies, int* totals, uint4* status, int status_vecs) {
  extern __shared__ int counts[];  // [pass][digit][copy]
  griddepcontrol_launch_dependents();
  const int first = blockIdx.x * count_threads + threadIdx.x, step = gridDim.x * count_threads;
  for (int i = threadIdx.x; i < count_threads * copies; i += count_threads) counts[i] = 0;
  __syncthreads();

  int* const mine = counts + threadIdx.x % copies;
  const auto count = [&](unsigned key) {
    for (int pass = 0; pass < passes; ++pass)
      atomicAdd(&mine[(pass * digits + digit_of(key, pass)) * copies], 1);
  };
  constexpr int share = 16;
  const int whole = p.n / 4 * 4;
  for (int i = first * 4; i < whole; i += share * step) {
    Vec<unsigned, share> keys;
    load_striped<4>(keys, p.keys + i, whole - i, step);
#pragma unroll
    for (int k = 0; k < share; ++k) {
      if (k / 4 * 4 * step < whole - i) count(keys[k]);
    }
  }
  if (whole + first < p.n) count(p.keys[whole + first]);
  for (int i = first; i < status_vecs; i += step) status[i] = {};
  __syncthreads();

  int total = 0;
  for (int c = 0; c < copies; ++c) total += counts[threadIdx.x * copies + (threadIdx.x + c) % copies];
  atomicAdd(&totals[threadIdx.x], total);
}

// Where this tile's first key with this thread's digit goes. `status` points at that digit's word of tile 0.
__device__ int look_back(const volatile unsigned* status) {
  int before = 0, other = blockIdx.x - 1;
  bool has_prefix = false;
  const auto look = [&] {
    unsigned words[looks];
#pragma unroll
    for (int k = 0; k < looks; ++k) words[k] = status[max(other - k, 0) * digits];
#pragma unroll
    for (int k = 0; k < looks && words[k] != 0; ++k, --other) {
      has_prefix = words[k] >= is_prefix;
      before += words[k] - (has_prefix ? is_prefix : is_count);
      if (has_prefix) return;
    }
  };
  poll_until([&] { return has_prefix; }, look);
  return before;
}

// A block takes its tile from blockIdx and not from a ticket, which saves a trip to the L2 before its first
// load. So, like CUB's scans, it counts on a GPU starting the blocks of a launch in order.
template <int threads, int share>
__global__ void __launch_bounds__(threads, 2)
    sweep(const unsigned* from, unsigned* to, int n, int pass, const int* totals, volatile unsigned* status) {
  using Tile = TileSort<threads, share>;
  extern __shared__ int room[];
  Tile& tile = *reinterpret_cast<Tile*>(room);
  __shared__ int offset[digits];
  const int digit = threadIdx.x, keys_here = min(Tile::size, n - blockIdx.x * Tile::size);
  volatile unsigned* const my_status = &status[blockIdx.x * digits + digit];
  griddepcontrol_wait();
  griddepcontrol_launch_dependents();

  unsigned keys[share];
  Tile::load(keys, from + blockIdx.x * Tile::size, keys_here);
  const int count = tile.count(keys, pass);
  // The first tile's prefix also counts all the keys with lower digits.
  int before = 0;
  if (blockIdx.x == 0) before = block_scan(digit < digits ? totals[digit] : 0).before;
  if (digit < digits) *my_status = blockIdx.x == 0 ? is_prefix | (before + count) : is_count | count;

  // A real key must never change places with one that stands in.
  const int start = tile.place(keys, pass, count, keys_here < Tile::size);
  if (digit < digits) {
    if (blockIdx.x > 0) *my_status = is_prefix | ((before = look_back(status + digit)) + count);
    offset[digit] = before - start;
  }
  __syncthreads();

  for (;;) {
    bool in_order = true;
#pragma unroll 8
    for (int k = 0; k < share; ++k) {
      const int i = k * threads + threadIdx.x;
      in_order &= tile.is_in_order(i, pass);
      if (i < keys_here) to[offset[digit_of(tile.sorted(i), pass)] + i] = tile.sorted(i);
    }
    if (__syncthreads_and(in_order)) return;
    tile.put_in_order(pass);
  }
}

// Here the keys that stand in go through every pass with the real ones, so the two may change places.
template <int share>
__global__ void __launch_bounds__(digits) sort_one_tile(Sort p) {
  using Tile = TileSort<digits, share>;
  __shared__ Tile tile;
  unsigned keys[share];
  Tile::load(keys, p.keys, p.n);
#pragma unroll 1  // a short kernel spends much of its time fetching instructions
  for (int pass = 0; pass < passes; ++pass) {
    tile.place(keys, pass, tile.count(keys, pass), false);
    __syncthreads();
    bool in_order = true;
#pragma unroll
    for (int k = 0; k < share; ++k) in_order &= tile.is_in_order(Tile::first_of_lane() + k * warp_size, pass);
    if (!__syncthreads_and(in_order)) tile.put_in_order(pass);
#pragma unroll
    for (int k = 0; k < share; ++k) keys[k] = tile.sorted(Tile::first_of_lane() + k * warp_size);
  }
#pragma unroll
  for (int k = 0; k < share; ++k) {
    const int i = Tile::first_of_lane() + k * warp_size;
    if (i < p.n) p.sorted[i] = keys[k];
  }
}

// The smallest tile that holds the keys. Those that stand in are all equal, so many would slow its atomics.
template <int share = 4>
Job prepare_one_tile(Sort p) {
  if constexpr (share < most_in_one_tile / digits) {
    if (p.n > digits * share) return prepare_one_tile<share + 2>(p);
  }
  return [=] { sort_one_tile<share><<<1, digits>>>(p); };
}

template <int threads, int share>
Job prepare_sweeps(Sort p, Setup& setup, int copies) {
  constexpr int tile_bytes = sizeof(TileSort<threads, share>);
  const int tiles = ceil_div(p.n, threads * share), count_bytes = copies * count_threads * sizeof(int);
  const int count_blocks = min(tiles, device_attribute(cudaDevAttrMultiProcessorCount));
  setup.allow_shared(count_digits, count_bytes);
  setup.allow_shared(sweep<threads, share>, tile_bytes);
  int* const totals = setup.scratch<int>(passes * digits);
  unsigned* const status = setup.scratch<unsigned>(passes * tiles * digits);
  unsigned* const spare = setup.scratch<unsigned>(p.n);
  return [=] {
    CUDA_CHECK(cudaMemsetAsync(totals, 0, passes * digits * sizeof(int)));
    count_digits<<<count_blocks, count_threads, count_bytes>>>(
        p, copies, totals, reinterpret_cast<uint4*>(status), passes * tiles * digits / 4);
    const unsigned* from = p.keys;
    for (int pass = 0; pass < passes; ++pass) {
      unsigned* const to = pass % 2 == 0 ? spare : p.sorted;
      launch_dependent(sweep<threads, share>, tiles, threads, tile_bytes, nullptr, from, to, p.n, pass,
                       totals + pass * digits, status + pass * tiles * digits);
      from = to;
    }
  };
}

}  // namespace

PREPARED_RUNG(Sort p, Setup& setup) {
  if (p.n <= most_in_one_tile) return prepare_one_tile(p);

  // Large tiles write longer runs, but must fill the GPU, and need the shared memory of a data-centre card.
  const bool one_wave = p.n <= 2 * 512 * 8 * device_attribute(cudaDevAttrMultiProcessorCount);
  const bool roomy = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) >= 160 << 10;
  return roomy && !one_wave ? prepare_sweeps<512, 32>(p, setup, 32) : prepare_sweeps<512, 8>(p, setup, 8);
}
