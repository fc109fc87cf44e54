// Small and thin products on Hopper, in one launch (read mma_tf32.cu and wgmma_f16.cu first).
//
// A block is one warpgroup, with a 64x64 tile. It splits a step's operands into TF32, a in registers and b
// into shared memory, while the tensor cores work on the step before.
#include "gemm/epilogue/cluster_sum.h"
#include "gemm/kernels/kernel.h"
#include "gemm/loaders/stages.h"
#include "gemm/split/plain_sums.h"
#include "gemm/split/tf32.h"
#include "ptx/fence.h"
#include "ptx/wgmma.h"

NEEDS(sm_90a, float);

namespace {

constexpr int side = 64, depth = 32, stages = 3, threads = warpgroup_threads;

template <bool a_rows, bool b_rows, int width = vec_size>
using Ring = Stages<AsyncLoader<side, depth, a_rows, threads, width>,
                    AsyncLoader<side, depth, b_rows, threads, width>, depth, stages>;

// A step of b, swizzled as wgmma wants it.
struct SplitB {
  Vec4 high[side * depth / 4], low[side * depth / 4];

  __device__ __forceinline__ void write(const Fragment<depth>& b, int first_line) {
    const int lane = threadIdx.x % warp_size;
#pragma unroll
    for (int piece = 0; piece < 4; ++piece) {
      const float* const four = &b.at[piece / 2][piece % 2 * 4];
      const Tf32Parts parts({four[0], four[1], four[2], four[3]});
      const int at = swizzled(first_line + piece / 2 * 8 + lane % 8, piece % 2 * 4 + lane / 8);
      stmatrix_x4(&high[at], parts.high);
      stmatrix_x4(&low[at], parts.low);
    }
  }
};

template <bool a_rows, bool b_rows>
struct Shared {
  SplitB split[2];
  Mbarrier received;
  typename Ring<a_rows, b_rows>::Buffer ring[stages];
};

// Starts the three products of a step. Tensor cores round toward zero, so the small ones go first.
__device__ __forceinline__ void start_products(float (&products)[side / 8][4], const Tf32Parts (&a)[4],
                                               const SplitB& b) {
  wgmma_fence(products);
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    wgmma_tf32(products, a[k].low, wgmma_descriptor(b.high, k), k > 0);
    wgmma_tf32(products, a[k].high, wgmma_descriptor(b.low, k), true);
  }
#pragma unroll
  for (int k = 0; k < 4; ++k) wgmma_tf32(products, a[k].high, wgmma_descriptor(b.high, k), true);
  wgmma_commit_group();
}

template <int width, bool a_rows, bool b_rows>
__device__ __forceinline__ void add_term(FragmentSums<1, side / 8>& sums, const Product& p, const Task& task,
                                         int term, Shared<a_rows, b_rows>& shared) {
  Ring<a_rows, b_rows, width> ring(shared.ring, p, task, term);
  // A step past the end gets an empty group, so that counting groups works to the last.
  const auto start = [&](unsigned step) {
    if (step >= ring.steps) return __pipeline_commit();
    ring.start_a(step);
    ring.start_b(step);
  };
#pragma unroll 1
  for (int step = 0; step < stages; ++step) start(step);
  if (term == 0) prefetch_result<side, side, threads>(p, task);

  const int line = sums.corner.row;
  Fragment<depth> a;
  const auto read = [&](unsigned step) {
    const auto b = ring[step].b.template fragment<depth>(line, 0);
    a = ring[step].a.template fragment<depth>(line, 0);
    shared.split[step % 2].write(b, line);
  };
  ring.template finish<stages - 1, !a_rows>(0);
  read(0);

#pragma unroll 1
  for (unsigned step = 0; step < ring.steps; ++step) {
    Tf32Parts parts[4] = {split_to_tf32(a, 0), split_to_tf32(a, 1), split_to_tf32(a, 2), split_to_tf32(a, 3)};
#pragma unroll
    for (Tf32Parts& part : parts) pin_registers(part.high), pin_registers(part.low);
    // After the barrier in here, this step's b is whole, its stage is free, and the next step's is full.
    fence_proxy_async();
    ring.template finish<stages - 2, !a_rows>(step + 1);

    float products[side / 8][4];
    start_products(products, parts, shared.split[step % 2]);
    if (step + 1 < ring.steps) read(step + 1);
    start(step + stages);
    wgmma_wait_group(products);
#pragma unroll
    for (int v = 0; v < side / 2; ++v)
      sums.at(0, v / 4, v % 4) += tf32_product_weight * products[v / 4][v % 4];
  }
}

template <bool a_rows, bool b_rows>
__global__ void __launch_bounds__(threads, 3) wgmma_tf32_product(Product p, Schedule schedule) {
  extern __shared__ __align__(1024) char bytes[];
  auto& shared = *reinterpret_cast<Shared<a_rows, b_rows>*>(bytes);
  const int warp = threadIdx.x / warp_size;
  const Task task = schedule.task(blockIdx.x);
  if (!p.independent) wait_for_earlier_kernels();

  FragmentSums<1, side / 8> sums{{16 * warp, 0}};
#pragma unroll 1
  for (int term = 0; term < (a_rows == b_rows ? p.terms() : 1); ++term)
    fits_vecs(p) ? add_term<vec_size>(sums, p, task, term, shared) : add_term<1>(sums, p, task, term, shared);
  if (p.independent) wait_for_earlier_kernels();  // so far it has only read
  redo_unless_finite<InPairs<side / 8>, depth, !a_rows>(p, task, sums.sums, sums.origin());

  Staging& staging = reinterpret_cast<Staging*>(shared.ring)[warp];
  if (schedule.in_clusters) {
    write_cluster_sum<side>(p, task, schedule.fine.parts, sums, shared.split, shared.received, staging);
  } else {
    sums.write<side>(p, task, staging);
  }
}

ProductKernel describe() {
  const std::array functions{wgmma_tf32_product<false, false>, wgmma_tf32_product<true, false>,
                             wgmma_tf32_product<true, true>};
  constexpr int bytes = sizeof(Shared<false, false>);  // columns are padded, so they take the most room
  ProductKernel kernel{"gemm.wgmma_small",        on_hopper, side, side, depth, threads, bytes, 2, functions,
                       Method::split_in_each_step};
  kernel.adds_in_clusters = true;
  // Short tasks leave out the stages that they have no use for. That makes room for a third block.
  kernel.resize = [](const Schedule& s, int, int&, int& shared_bytes) {
    const int steps = s.whole_tiles > 0 ? s.steps : max(s.coarse.boundary(1), s.fine.boundary(1));
    shared_bytes -= max(stages - steps, 0) * static_cast<int>(sizeof(Ring<false, false>::Buffer));
  };
  return kernel;
}

const KernelEntry entry(describe());

}  // namespace
