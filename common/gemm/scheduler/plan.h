// Estimating how long a kernel takes for a product, to choose among kernels and schedules.
#pragma once

#include <string>

#include "device/tuning.h"
#include "gemm/kernels/kernel.h"

// A kernel that can run on this GPU, with what its work takes here.
struct Candidate {
  Candidate(const ProductKernel& product_kernel, ProductKernel::Function function);

  const double& cost(const char* name) const { return tuned((kernel.name + std::string(name)).c_str()); }

  // Six tasks for each SM are better spread as three and three than as four and two. But fewer than three
  // blocks leave an SM too few warps.
  int blocks_at_once(int tasks) const {
    const int per_sm = ceil_div(tasks, sms), waves = ceil_div(per_sm, kernel.blocks_per_sm);
    return waves == 1 ? per_sm : max(ceil_div(per_sm, waves), 3);
  }

  const ProductKernel& kernel;
  const double& start_us = cost(".start_us");
  const double& step_us = cost(".step_us");    // for each block of an SM that is full
  const double& alone_us = cost(".alone_us");  // more a step, for a block with no other to fill its pauses
  const double& awkward_us = cost(".awkward_us");  // more a step, if the operands are unaligned or adjusted
  const double& task_us = cost(".task_us");        // to begin a task and write its results
  int sms = device_attribute(cudaDevAttrMultiProcessorCount);
  int sm_shared_bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  std::array<int, 9> most_clusters{};  // of each size, that the GPU holds at once
};

struct Plan {
  const Candidate* candidate;
  Schedule schedule;
  double microseconds;
};

// Room for the partial sums of any plan, in elements.
inline int partial_sums_size(int sms) { return 2 * sms * 128 * 128; }

// The quickest way to cut a product for one kernel. The schedule has no scratch memory yet.
// With another product `beside` it, the tiles stay whole, and the time is that of both.
Plan plan_product(const Product& p, const Candidate& candidate, const Product* beside = nullptr);
