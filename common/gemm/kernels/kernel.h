// What each product kernel tells the Multiplier about itself.
#pragma once

#include <array>
#include <vector>

#include "gemm/scheduler/schedule.h"
#include "ptx/dependent_launch.h"

// How a kernel multiplies. Tensor cores take no floats, so those are split into parts that they do take.
enum class Method {
  ordinary_cores,
  whole_doubles,
  split_in_each_step,
  split_b_at_start,  // each block keeps all of its columns of b
  split_beforehand,  // by another kernel, into scratch memory (see split/fp16_format.h)
};

// The ordinary cores' loader transposes rows a value at a time, so their alignment does not matter to it.
__host__ __device__ constexpr bool loads_vecs(Method method, bool lines_are_rows) {
  return method != Method::ordinary_cores || !lines_are_rows;
}

struct ProductKernel {
  using Function = void (*)(Product, Schedule);

  const char* name;  // in harness/tuning/table.h
  bool (*runs_here)();
  int tile_rows, tile_columns, step_depth;
  int threads, shared_bytes, blocks_per_sm;
  // By the way that the lines run (see layout_of). Null where the kernel takes no such product.
  std::array<Function, 3> functions;
  Method method;
  bool (*takes)(const Product&) = [](const Product&) { return true; };
  bool trims_last_step = false;  // a ragged one costs only its share
  bool adds_in_clusters = false;
  bool follows_split = false;  // it can run beside the split, and takes bands of any weight
  // For a kernel that wants other than a block for each task, with `shared_bytes` each.
  void (*resize)(const Schedule&, int sms, int& blocks, int& shared_bytes) = nullptr;

  bool splits() const { return method != Method::ordinary_cores && method != Method::whole_doubles; }
  bool splits_ahead() const { return splits() && method != Method::split_in_each_step; }
};

// 0: columns by columns, 1: rows by columns, 2: rows by rows.
inline int layout_of(const Product& p) { return p.a.lines_are_rows + p.b.lines_are_rows; }

// make builds only the kernels that ARCH and the precision allow, and each enters itself here at start-up.
inline std::vector<ProductKernel> product_kernels;

struct KernelEntry {
  explicit KernelEntry(const ProductKernel& kernel) { product_kernels.push_back(kernel); }
};

// Later GPUs lack wgmma.
inline bool on_hopper() { return device_attribute(cudaDevAttrComputeCapabilityMajor) == 9; }

// Every kernel here may be a dependent launch. Only once it has waited does it let the next one start, so an
// `independent` product can overlap the kernel just before it, and no earlier one.
__device__ __forceinline__ void wait_for_earlier_kernels() {
  griddepcontrol_wait();
  griddepcontrol_launch_dependents();
}
