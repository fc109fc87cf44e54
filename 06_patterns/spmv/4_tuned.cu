// Merge-based, with segmented scans. The work is one list, in which each row's entries are followed by a mark
// for the row's end, and every warp takes an equal range of it. So empty rows are shared out too. A warp adds
// up its rows with shuffles, and needs atomics only for the two rows that cross the ends of its range.
#include <algorithm>

#include "device/vec.h"
#include "device/warp.h"
#include "ptx/dependent_launch.h"
#include "spmv.h"

namespace {

constexpr int warps = 16, threads = warps * warp_size;
constexpr int share = 4, chunk = share * warp_size;  // neighbouring entries of a lane, and of a warp
constexpr int longest_range = 8192;

// Each row finds the ranges that start within it, which takes no search. Rows that no warp will store are
// cleared.
__global__ void find_first_rows(Spmv p, unsigned length, int ranges, int* first_row) {
  griddepcontrol_launch_dependents();
  const int first = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (first == 0) first_row[ranges] = p.rows;
  if (first >= p.rows) return;
  const Vec<int, 4> starts = load_ragged<4>(p.indptr + first, p.rows + 1 - first, true);
  const int last_end = p.indptr[min(first + 4, p.rows)];
  unsigned range = (starts[0] + first + length - 1) / length;
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const int row = first + k, end = k < 3 ? starts[(k + 1) % 4] : last_end;
    if (row >= p.rows) return;
    if (range * length <= unsigned(end) + row || starts[k] == end) p.y[row] = 0;
    for (; range * length <= unsigned(end) + row; ++range) first_row[range] = row;
  }
}

// A lane's entries from e on. Those outside [begin, end) belong to other warps, and get `absent`.
template <class T>
__device__ __forceinline__ Vec<T, share> load_entries(const T* array, unsigned e, unsigned begin,
                                                      unsigned end, T absent) {
  Vec<T, share> entries;
  if (e >= begin && e + share <= end) {
    load_striped<16 / sizeof(T), Hint::streaming>(entries, array + e, share, 1);
  } else {
#pragma unroll
    for (int k = 0; k < share; ++k) entries[k] = e + k >= begin && e + k < end ? array[e + k] : absent;
  }
  return entries;
}

// x[column] for each column, or 0 for column -1.
__device__ __forceinline__ Vec<real, share> gather(const real* x, const Vec<int, share>& columns) {
  Vec<real, share> values;
#pragma unroll
  for (int k = 0; k < share; ++k) values[k] = columns[k] < 0 ? 0 : __ldg(&x[columns[k]]);
  return values;
}

// Adds up one chunk's products by rows. `rows` has the row that ends at each entry, or -1. `carry` is the sum
// so far of the row that is open, and counts in lane 0 only.
__device__ __forceinline__ void add_by_rows(const Vec<real, share>& products, const Vec<int, share>& rows,
                                            real& carry, int first_row, real& first_sum, real* y) {
  const int lane = threadIdx.x % warp_size;
  real sum = lane == 0 ? carry : 0, open = sum;
  int all_marks = -1;
#pragma unroll
  for (int k = 0; k < share; ++k) {
    open = rows[k] < 0 ? open + products[k] : 0;
    all_marks &= rows[k];
  }
  // A segmented scan: it reaches back only as far as the nearest lane in which a row has ended.
  const int reach = __clz((__ballot_sync(all_lanes, all_marks >= 0) | 1) << (warp_size - 1 - lane));
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const real before = __shfl_up_sync(all_lanes, open, distance);
    if (distance <= reach) open += before;
  }
  carry = __shfl_sync(all_lanes, open, lane + warp_size - 1);  // lane 0 gets the last lane's
  if (lane > 0) sum = carry;
#pragma unroll
  for (int k = 0; k < share; ++k) {
    sum += products[k];
    if (rows[k] == first_row) first_sum = sum;
    if (rows[k] > first_row) __stcs(&y[rows[k]], sum);
    if (rows[k] >= 0) sum = 0;
  }
}

__global__ void __launch_bounds__(threads, 2)
    spmv_merged(Spmv p, unsigned length, int ranges, const int* first_rows) {
  __shared__ Vec<int, share> marks[warps][warp_size];
  const int lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size, range = blockIdx.x * warps + warp;
  Vec<int, share> unmarked;
  for (int k = 0; k < share; ++k) unmarked[k] = -1;
  marks[warp][lane] = unmarked;

  griddepcontrol_wait();
  const auto row_at = [&](int range) { return first_rows[min(range, ranges)]; };
  const auto entry_at = [&](int range) {
    return min(min(range, ranges) * length - row_at(range), unsigned(p.nnz));
  };
  const int first_row = row_at(range), last_row = row_at(range + 1);
  const unsigned begin = entry_at(range), end = entry_at(range + 1), first = begin / chunk * chunk;

  // Each chunk's columns are loaded two rounds ahead, and its values and x one round ahead.
  const auto columns_at = [&](unsigned base) {
    return load_entries(p.indices, base + share * lane, begin, end, -1);
  };
  const auto values_at = [&](unsigned base) {
    return load_entries(p.data, base + share * lane, begin, end, real{0});
  };
  const auto stop_of = [&](int row) { return row < last_row ? unsigned(p.indptr[row + 1]) : ~0U; };
  const Vec<int, share> first_columns = columns_at(first);
  Vec<int, share> columns = columns_at(first + chunk);
  Vec<real, share> values = values_at(first);
  int row = first_row + lane;
  unsigned stop = stop_of(row), last_stop = begin;
  Vec<real, share> x = gather(p.x, first_columns);

  real carry = 0, first_sum = 0;
  for (unsigned base = first; base < end; base += chunk) {
    Vec<real, share> products;
    for (int k = 0; k < share; ++k) products[k] = values[k] * x[k];
    x = gather(p.x, columns);
    values = values_at(base + chunk);
    columns = columns_at(base + 2 * chunk);

    __syncwarp();
    for (int ended = warp_size; ended == warp_size;) {  // 32 rows at a time mark their last entries
      const unsigned before = __shfl_up_sync(all_lanes, stop, 1), start = lane > 0 ? before : last_stop;
      const bool ends_here = stop <= base + chunk;
      if (ends_here && stop > start) reinterpret_cast<int*>(marks[warp])[stop - 1 - base] = row;
      ended = __popc(__ballot_sync(all_lanes, ends_here));
      if (ended == 0) break;
      last_stop = __shfl_sync(all_lanes, stop, ended - 1);
      stop = stop_of(row += ended);
    }
    __syncwarp();
    const Vec<int, share> rows = marks[warp][lane];
    marks[warp][lane] = unmarked;
    add_by_rows(products, rows, carry, first_row, first_sum, p.y);
  }
  if (first_sum != 0) atomicAdd(&p.y[first_row], first_sum);
  if (lane == 0 && last_row < p.rows) atomicAdd(&p.y[last_row], carry);
}

}  // namespace

PREPARED_RUNG(Spmv p, Setup& setup) {
  const long long work = 1LL * p.nnz + p.rows,
                  resident = setup.resident_blocks(spmv_merged, threads, 0) * warps;
  // Long ranges keep their part of x in the L1 cache. But if entries gather near the diagonal, a wave of
  // ranges reads its share of x over and over, so there must be enough waves for that to stay in the L2.
  const long long waves_for_x = 4LL * p.columns * sizeof(real) / device_attribute(cudaDevAttrL2CacheSize);
  const long long waves = std::max<long long>((work - 1) / (resident * longest_range), waves_for_x) + 1;
  const unsigned length = std::max<long long>(2 * chunk, (work - 1) / (waves * resident) + 1);
  const int ranges = (work - 1) / length + 1;
  int* const first_rows = setup.scratch<int>(ranges + 1);
  return [=] {
    find_first_rows<<<ceil_div(p.rows, 4 * 256), 256>>>(p, length, ranges, first_rows);
    launch_dependent(spmv_merged, ceil_div(ranges, warps), threads, 0, nullptr, p, length, ranges,
                     first_rows);
  };
}
