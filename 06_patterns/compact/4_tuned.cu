// A pipeline, so that no block stands waiting. Blocks stay on the GPU and take their tiles in rounds. A block
// packs a tile's kept values in shared memory, publishes their count, and starts loading its next tile. Only
// a round later does it ask for the others' counts, which have long arrived, and write the values out.
#include "compact.h"
#include "device/mailbox.h"
#include "device/scan.h"
#include "device/vec.h"
#include "ptx/prefetch.h"

constexpr int vecs = 4, share = vecs * vec_size;  // of a thread
constexpr int warp_values = warp_size * share;
constexpr int lag = 2;  // rounds from counting a tile to writing it

__device__ __forceinline__ static void load_tile(Vec<> (&values)[vecs], Compact p, int which) {
  constexpr int step = warp_size * vec_size;
  const int tile = blockDim.x * share;
  const int first = which * tile + threadIdx.x / warp_size * warp_values + threadIdx.x % warp_size * vec_size;
  if ((which + 1) * tile <= p.n) {
#pragma unroll
    for (int v = 0; v < vecs; ++v) values[v] = load_vec<vec_size, Hint::streaming>(p.x + first + v * step);
  } else {
#pragma unroll
    for (int v = 0; v < vecs; ++v)
      values[v] = load_ragged(p.x + first + v * step, p.n - first - v * step, false);
  }
}

// Puts a warp's kept values side by side, and returns how many they are.
__device__ __forceinline__ static int pack(const Vec<> (&values)[vecs], real* packed) {
  unsigned counts = 0;  // a byte for each Vec, so that one scan serves all four
#pragma unroll
  for (int e = 0; e < vecs * vec_size; ++e)
    counts += values[e / vec_size][e % vec_size] > 0 ? 1 << e / vec_size * 8 : 0;
  const unsigned scanned = warp_inclusive_scan(counts), before = scanned - counts;
  const unsigned totals = __shfl_sync(all_lanes, scanned, warp_size - 1);
  int kept = 0;
#pragma unroll
  for (int v = 0; v < vecs; ++v) {
    int at = kept + (before >> 8 * v & 0xff);
    for (int e = 0; e < vec_size; ++e) {
      if (values[v][e] > 0) packed[at++] = values[v][e];
    }
    kept += totals >> 8 * v & 0xff;
  }
  return kept;
}

// Each block has a slot for its count in every round. There are no more blocks than a block has threads.
__global__ static void __launch_bounds__(512, 2) compact_tuned(Compact p, int tiles, Mailbox mailbox) {
  extern __shared__ real packed[];  // [warp][lag + 1][warp_values]
  // What a warp keeps now; the old round's counts before this block; and all of them.
  __shared__ int3 of_warp[2][warp_size];
  const int lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size, blocks = gridDim.x;
  const auto buffer = [&](int round) {
    return &packed[(warp * (lag + 1) + round % (lag + 1)) * warp_values];
  };

  Vec<> values[vecs];
  load_tile(values, p, blockIdx.x);

  int written = 0;                               // by all rounds so far
  int kept[lag + 1] = {}, before[lag + 1] = {};  // by this warp and by those before it, 0 to `lag` rounds ago
  for (int round = 0; (round - lag) * blocks < tiles; ++round) {
    const int mine = round * blocks + blockIdx.x, old_round = max(round - lag, 0);
    const int senders = round < lag ? 0 : min(blocks, tiles - old_round * blocks);
    const Mailbox::Slots slot{static_cast<int>(threadIdx.x), 1, senders};
    Mailbox::Messages<1> message;
    mailbox.look(message, old_round, slot);
    const int ahead = ((mine + 2 * blocks) * blockDim.x + threadIdx.x) * share;
    if (ahead < p.n) prefetch(p.x + ahead);
    kept[0] = mine < tiles ? pack(values, buffer(round)) : 0;
    if (mine + blocks < tiles) load_tile(values, p, mine + blocks);
    const int count = static_cast<int>(mailbox.receive_sum(message, old_round, slot));
    int3 sums{kept[0], 0, 0};
    if (warp * warp_size < blocks)
      sums = {kept[0], warp_sum(threadIdx.x < blockIdx.x ? count : 0), warp_sum(count)};
    if (lane == 0) of_warp[round % 2][warp] = sums;
    __syncthreads();

    const int3 theirs = lane < blockDim.x / warp_size ? of_warp[round % 2][lane] : int3{};
    before[0] = warp_sum(lane < warp ? theirs.x : 0);
    if (threadIdx.x == blockDim.x - 1 && mine < tiles) mailbox.send(round, blockIdx.x, before[0] + kept[0]);

    // Each store of a warp stays within one cache line.
    const int start = written + warp_sum(theirs.y) + before[lag], first = lane - unsigned(start) % warp_size;
    const real* const from = buffer(round + 1) + first;
    real* const to = p.y + start + first;
#pragma unroll
    for (int j = 0; j <= warp_values; j += warp_size) {
      if (unsigned(first + j) < unsigned(kept[lag])) to[j] = from[j];
    }
    written += warp_sum(theirs.z);
    for (int age = lag; age > 0; --age) kept[age] = kept[age - 1], before[age] = before[age - 1];
  }
  if (blockIdx.x == 0 && threadIdx.x == 0) *p.count = written;
}

PREPARED_RUNG(Compact p, Setup& setup) {
  if (!can_launch_cooperative()) setup.skip("needs cooperative launches");
  constexpr int warp_bytes = (lag + 1) * warp_values * sizeof(real);
  const int room = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - 1024;
  const int warps = min(16, room / warp_bytes), threads = warps * warp_size, bytes = warps * warp_bytes;
  setup.allow_shared(compact_tuned, bytes);
  const int tiles = ceil_div(p.n, warps * warp_values);
  const int blocks = min(tiles, min(threads, setup.resident_blocks(compact_tuned, threads, bytes)));
  // A block may be `lag` rounds ahead of another, which reads the counts of `lag` rounds before its own.
  Mailbox mailbox(setup, blocks, /*buffers=*/2 * lag, ceil_div(tiles, blocks));
  return [=]() mutable {
    launch_cooperative(compact_tuned, blocks, threads, bytes, p, tiles, mailbox.for_next_launch());
  };
}
