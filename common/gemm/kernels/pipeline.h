// A product in one launch, as a software pipeline on two levels. While the warps multiply one step's tiles,
// later ones are on their way to shared memory; and while they multiply one slice of a step, the next slice
// is on its way to registers. One barrier a step is enough.
//
// The arithmetic comes from a Warp type, which has:
//   rows, columns, corner, sums, Layout     its piece of the result (see epilogue/writer.h)
//   band_rows, band_padding                 how that passes through shared memory at the end
//   Loader, method, runs_here               how its operands get there, what multiplies them, and where
//   slice, read(tiles, k), multiply(read)   the depth that it reads into registers and multiplies at a time
#pragma once

#include "gemm/epilogue/through_shared.h"
#include "gemm/loaders/stages.h"

// A block's warps lie `down` by `across` on the tile, and `deep` of them share each step's depth. The
// ring has `stage_count` buffers, and an SM holds so many `blocks`.
template <class WarpType, int down, int across, int deep, int step_depth, int stage_count, int blocks>
struct Shape {
  using Warp = WarpType;
  static constexpr int rows = down * Warp::rows, columns = across * Warp::columns, depth = step_depth;
  static constexpr int warps_deep = deep, warps = down * across * deep, threads = warps * warp_size;
  static constexpr int warps_down = down, stages = stage_count, blocks_per_sm = blocks;
  // Looking for adjustments in each step would cost the kernels for doubles 5% of their speed.
  static constexpr bool adjusts = Warp::method != Method::whole_doubles;
  // A second loop, for a ragged last step, slows the first one on tensor cores and with the thinnest tiles.
  static constexpr bool trims_last_step =
      Warp::method == Method::ordinary_cores && rows <= 2 * columns && columns <= 2 * rows;

  // `width` is how many values a copy moves.
  template <bool a_rows, bool b_rows, int width>
  using Ring = Stages<typename Warp::template Loader<rows, depth, a_rows, threads, width>,
                      typename Warp::template Loader<columns, depth, b_rows, threads, width>, depth, stages>;
};

// The main loop: adds one term of the product, over the task's stretch of the depth, to the warp's sums.
template <class Shape, bool a_rows, bool b_rows, int width>
__device__ __forceinline__ void add_term(typename Shape::Warp& warp, const Product& p, const Task& task,
                                         int term, void* memory) {
  typename Shape::template Ring<a_rows, b_rows, width> ring(memory, p, task, term);
  constexpr int slice = Shape::Warp::slice, slices = Shape::depth / Shape::warps_deep / slice;
  constexpr int ahead = Shape::stages - 1;
  const int my_k = threadIdx.x / warp_size % Shape::warps_deep * slices * slice;
#pragma unroll 1
  for (int step = 0; step < ahead; ++step) ring.start_a(step), ring.start_b(step);
  ring.template finish<ahead - 1, Shape::adjusts && !a_rows>(0);
  if (term == 0) prefetch_result<Shape::rows, Shape::columns, Shape::threads>(p, task);
  auto next = warp.read(ring[0], my_k);

  const unsigned whole_steps =
      Shape::trims_last_step ? min(task.end_step, p.k / Shape::depth) - task.first_step : ring.steps;
#pragma unroll 1
  for (unsigned step = 0; step < whole_steps; ++step) {
#pragma unroll
    for (int s = 1; s <= slices; ++s) {
      // These fill the buffer that the step before has left. Where they have time to spare, they start apart:
      // a burst of copies would hold up the arithmetic.
      if (s == 1) ring.start_a(step + ahead);
      if (s == (slices > 2 && ahead > 1 ? 3 : 1)) ring.start_b(step + ahead);
      const auto now = next;
      if (s < slices) {
        next = warp.read(ring[step], my_k + s * slice);
      } else {
        ring.template finish<ahead - 1, Shape::adjusts && !a_rows>(step + 1);
        // After the last step, reading in vain is cheaper than a branch.
        next = warp.read(ring[min(step + 1, ring.steps - 1)], my_k);
      }
      warp.multiply(now);
    }
  }
  // Where the depth ends within a step, only the slices that it reaches are multiplied.
  const int rest = whole_steps < ring.steps ? p.k % Shape::depth : 0;
#pragma unroll 1
  for (int k = my_k / slices; k < rest; k += Shape::warps_deep * slice)
    warp.multiply(warp.read(ring[whole_steps], k));
  ring.drain();
}

template <class Shape, bool a_rows, bool b_rows>
__global__ void __launch_bounds__(Shape::threads, Shape::blocks_per_sm)
    pipelined_product(Product p, Schedule schedule) {
  using Warp = typename Shape::Warp;
  extern __shared__ Vec<> pipeline_memory[];
  const Task task = schedule.task(blockIdx.x);
  if (!p.independent) wait_for_earlier_kernels();

  const int piece = threadIdx.x / warp_size / Shape::warps_deep;
  Warp warp{};
  warp.corner = {piece % Shape::warps_down * Warp::rows, piece / Shape::warps_down * Warp::columns};
#pragma unroll 1
  for (int term = 0; term < (a_rows == b_rows ? p.terms() : 1); ++term) {
    if (task.left >= p.n) break;  // the far side of a triangle's last square may be empty
    if (fits_vecs<loads_vecs(Warp::method, a_rows), loads_vecs(Warp::method, b_rows)>(p)) {
      add_term<Shape, a_rows, b_rows, vec_size>(warp, p, task, term, pipeline_memory);
    } else {
      add_term<Shape, a_rows, b_rows, 1>(warp, p, task, term, pipeline_memory);
    }
  }
  if (p.independent) wait_for_earlier_kernels();  // so far it has only read
  write_through_shared<Shape, !a_rows>(p, task, warp, reinterpret_cast<Band<Warp>*>(pipeline_memory));
}

template <class Shape>
KernelEntry pipelined(const char* name) {
  using Warp = typename Shape::Warp;
  // Columns are padded, so they take the most room.
  const int ring_bytes = Shape::stages * sizeof(typename Shape::template Ring<false, false, 1>::Buffer);
  const int shared_bytes = max(ring_bytes, int{Shape::warps * sizeof(Band<Warp>)});
  std::array<ProductKernel::Function, 3> functions{nullptr, pipelined_product<Shape, true, false>};
  // The other layouts are mostly for triangles, which are made of squares. A wider tile does not fit those.
  if constexpr (Shape::rows % Shape::columns == 0) {
    functions[0] = pipelined_product<Shape, false, false>;
    functions[2] = pipelined_product<Shape, true, true>;
  }
  const auto takes = [](const Product& p) { return Shape::adjusts || p.b.adjustments == nullptr; };
  return KernelEntry({name, Warp::runs_here, Shape::rows, Shape::columns, Shape::depth, Shape::threads,
                      shared_bytes, Shape::blocks_per_sm, functions, Warp::method, takes,
                      Shape::trims_last_step});
}
