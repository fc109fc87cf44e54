// 16-byte loads, several under way at once, and no atomics: a second kernel adds the blocks' sums in a fixed
// order, so the result has the same bits in every run. It is a dependent launch, which hides most of its
// cost.
#include "device/reduce.h"
#include "device/tuning.h"
#include "device/vec.h"
#include "dot.h"
#include "ptx/dependent_launch.h"

constexpr int most_threads = 512, share = 4 * vec_size;

__global__ static void __launch_bounds__(most_threads) dot_parts(Dot p, real* parts) {
  griddepcontrol_launch_dependents();
  const int threads = blockDim.x, tile = threads * share, whole = p.n / vec_size * vec_size;
  real sum = 0;
  for (int i = blockIdx.x * tile + threadIdx.x * vec_size; i < whole; i += gridDim.x * tile) {
    Vec<real, share> x, y;
    load_striped<vec_size, Hint::streaming>(x, p.x + i, whole - i, threads);
    load_striped<vec_size, Hint::streaming>(y, p.y + i, whole - i, threads);
    sum += x.dot(y);
  }
  const int last = whole + blockIdx.x * threads + threadIdx.x;
  if (last < p.n) sum += p.x[last] * p.y[last];
  sum = block_sum(sum);
  if (threadIdx.x == 0) parts[blockIdx.x] = sum;
}

__global__ static void add_parts(const real* parts, int count, real* result) {
  griddepcontrol_wait();
  real sum = 0;
  for (int i = threadIdx.x; i < count; i += blockDim.x) sum += parts[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) *result = sum;
}

PREPARED_RUNG(Dot p, Setup& setup) {
  // One block needs no second launch. A little beyond that, small blocks put more SMs to work.
  const bool one_block = p.n <= tuned("dot.one_block_values");
  const int threads = !one_block && p.n <= tuned("dot.small_blocks_values") ? 64 : most_threads;
  const int blocks = one_block ? 1 : min(ceil_div(p.n, threads * share), 8 * threads);
  real* const parts = blocks == 1 ? p.dot : setup.scratch<real>(blocks);
  return [=] {
    dot_parts<<<blocks, threads>>>(p, parts);
    if (blocks > 1) launch_dependent(add_parts, 1, threads, 0, nullptr, parts, blocks, p.dot);
  };
}
