// The pipelined kernels' epilogue. Each warp lays its sums out in shared memory, a band of rows at a time,
// and reads them back so that neighbouring lanes have neighbouring results, whose stores are coalesced
// however the rows are aligned. Where a team of warps has shared out the depth, this also adds their sums.
#pragma once

#include "device/warp.h"
#include "gemm/kernels/kernel.h"
#include "gemm/split/plain_sums.h"

template <class Warp>
using Band = real[Warp::band_rows][Warp::columns + Warp::band_padding];  // padded against bank conflicts

// So many `threads` take turns along the rows of a band; or, for its mirror image, down the columns.
template <class Warp, int threads, bool mirrored>
struct InTurns {
  __device__ static constexpr Place at(unsigned turn, unsigned thread = 0) {
    constexpr int length = mirrored ? Warp::band_rows : Warp::columns;
    const int line = (turn * threads + thread) / length, along = (turn * threads + thread) % length;
    return mirrored ? Place{along, line} : Place{line, along};
  }
};

// The warps of a team are neighbours. There is a band for each warp, and nobody is using them.
template <class Shape, bool may_adjust, class Warp>
__device__ __forceinline__ void write_through_shared(const Product& p, const Task& task, const Warp& warp,
                                                     Band<Warp>* bands) {
  using Sum = std::remove_extent_t<decltype(warp.sums)>;
  constexpr int deep = Shape::warps_deep, team = deep * warp_size;
  constexpr int count = Warp::band_rows * Warp::columns / team, vecs = count * deep / Sum::size;
  using Direct = InTurns<Warp, team, false>;
  using Mirror = InTurns<Warp, team, true>;
  const Place direct = Direct::at(0, threadIdx.x % team), mirror = Mirror::at(0, threadIdx.x % team);
  const auto cell = [&](int w, Place at) { return &bands[threadIdx.x / team * deep + w][at.row][at.column]; };
  const auto barrier = [] { deep > 1 ? __syncthreads() : __syncwarp(); };
  // Sums that are stored 16 bytes at a time must lie in neighbouring registers. If the compiler holds them
  // there all along, many multiply-adds wait for two operands in one register bank, which costs the ordinary
  // cores 8% of their speed. So we store copies, made with a 1 that it cannot see through.
  const real one = Warp::method != Method::ordinary_cores || p.k > 0;

#pragma unroll
  for (int band = 0; band < Warp::rows / Warp::band_rows; ++band) {
    if (band > 0) barrier();
#pragma unroll
    for (int r = 0; r < vecs; ++r) {
      Sum copy = warp.sums[band * vecs + r];
      for (real& value : copy.at) value *= one;
      store_vec(cell(threadIdx.x / warp_size % deep, Warp::Layout::origin() + Warp::Layout::at(r)), copy);
    }
    barrier();
    Vec<real, 1> values[count];
#pragma unroll
    for (int v = 0; v < count * deep; ++v) {
      const real sum = *cell(v % deep, direct + Direct::at(v / deep));
      values[v / deep][0] = v % deep == 0 ? sum : values[v / deep][0] + sum;
    }
    const Place corner = warp.corner + Place{band * Warp::band_rows, 0};
    if constexpr (Warp::method == Method::split_in_each_step)
      redo_unless_finite<Direct, Shape::depth, may_adjust>(p, task, values, corner + direct);
    if (task.partial_sums != nullptr) {
      store_sums<Direct>(task.partial_sums, Shape::columns, values, corner + direct);
      continue;
    }
    const Place start = Place{task.top, task.left} + corner;
    Writer<Direct, count, 1>(p, start + direct, false).store(p, values);
    if (!p.is_symmetric()) continue;

    // The totals pass through once more, now in rows of an odd length, so that a column lies in many banks.
    Writer<Mirror, count, 1> writer(p, start + mirror, true);
    const auto total = [&](Place at) { return cell(0, {}) + at.row * (Warp::columns + 1) + at.column; };
    barrier();
#pragma unroll
    for (int v = 0; v < count; ++v) *total(direct + Direct::at(v)) = values[v][0];
    barrier();
#pragma unroll
    for (int v = 0; v < count; ++v) values[v] = {*total(mirror + Mirror::at(v))};
    writer.store(p, values);
  }
}
