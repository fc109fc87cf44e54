// Choosing a kernel for a product, and launching it. Of those that can run here, the quickest estimate wins.
#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "gemm/epilogue/writer.h"
#include "gemm/scheduler/plan.h"
#include "gemm/split/fp16_format.h"

namespace {

// Asking the GPU about a kernel loads it, which is slow. So we ask once, and only for the layouts in use.
const std::vector<Candidate>& candidates(int layout) {
  static std::vector<Candidate> of_layout[3];
  std::vector<Candidate>& here = of_layout[layout];
  if (!here.empty()) return here;
  for (const ProductKernel& kernel : product_kernels) {
    if (kernel.functions[layout] != nullptr && kernel.runs_here() &&
        kernel.shared_bytes <= device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin))
      here.emplace_back(kernel, kernel.functions[layout]);
  }
  return here;
}

std::vector<const Candidate*> candidates_for(const Product& p, Cores cores, size_t split_bytes) {
  if (p.a.lines_are_rows ? p.b.adjustments != nullptr : p.b.lines_are_rows)
    throw std::logic_error("no kernel multiplies such operands; see Product in gemm/product.h");
  std::vector<const Candidate*> able;
  for (const Candidate& candidate : candidates(layout_of(p))) {
    const ProductKernel& kernel = candidate.kernel;
    if (!kernel.takes(p)) continue;
    if (cores == Cores::ordinary && kernel.method != Method::ordinary_cores) continue;
    // A split value is off by up to two roundings. In a long sum that is lost among the sum's own; in a short
    // one it would show, and there the ordinary cores are as quick.
    if (kernel.splits() && p.k < 32) continue;
    if (kernel.method == Method::split_beforehand && SplitOperands(p).bytes() > split_bytes) continue;
    able.push_back(&candidate);
  }
  return able;
}

Plan quickest(const Product& p, const std::vector<const Candidate*>& able, const Product* beside = nullptr) {
  Plan best{nullptr, {}, INFINITY};
  for (const Candidate* candidate : able) {
    const Plan plan = plan_product(p, *candidate, beside);
    if (is_forced(candidate->kernel.name)) return plan;
    if (plan.microseconds < best.microseconds) best = plan;
  }
  return best;
}

// A dependent launch saves a microsecond or two, but gives its first blocks to whichever SM comes free first.
// Only an idle GPU deals them out evenly, which matters if they are long, or if some are longer than others.
bool needs_idle_gpu(const Plan& plan) {
  static const double& long_us = tuned("gemm.dependent_below_us");
  const Schedule& s = plan.schedule;
  if (plan.candidate->kernel.splits_ahead() || s.in_clusters || s.tasks_beside > 0) return false;
  return plan.microseconds > long_us || (s.whole_tiles > 0 && s.fine.tiles > 0);
}

}  // namespace

bool splits_floats_here() {
  return std::any_of(product_kernels.begin(), product_kernels.end(),
                     [](const ProductKernel& kernel) { return kernel.splits() && kernel.runs_here(); });
}

void Multiplier::launch(Product p, const Plan& plan, cudaStream_t stream) const {
  const Candidate& candidate = *plan.candidate;
  const ProductKernel& kernel = candidate.kernel;
  Schedule schedule = plan.schedule;
  schedule.partial_sums = partial_sums_;
  schedule.split = split_;
  if (!schedule.triangle) p.symmetry = Symmetry::none;
  if constexpr (BUILD_ARCH >= 75 && sizeof(real) == 4) {
    if (kernel.method == Method::split_beforehand) launch_split(p, schedule, !kernel.follows_split, stream);
  }
  int blocks = schedule.tasks(), shared_bytes = kernel.shared_bytes;
  if (kernel.resize != nullptr) kernel.resize(schedule, candidate.sms, blocks, shared_bytes);
  if (BUILD_ARCH >= 90 && kernel.resize == nullptr) {
    // Blocks would pile up on the SMs that come free first. So they ask for so much shared memory that no SM
    // can take more than its share.
    const int share = candidate.blocks_at_once(blocks + schedule.tasks_beside);
    shared_bytes = max(shared_bytes, candidate.sm_shared_bytes / (share + 1));
  }
  const auto function = kernel.functions[layout_of(p)];
  if (needs_idle_gpu(plan)) {
    function<<<blocks, kernel.threads, shared_bytes, stream>>>(p, schedule);
  } else {
    launch_dependent_in_clusters(schedule.in_clusters ? schedule.fine.parts : 1, function, blocks,
                                 kernel.threads, shared_bytes, stream, p, schedule);
  }
  launch_add_parts(p, schedule, stream);
}

Multiplier::Multiplier(Setup& setup, Cores cores, std::initializer_list<Product> largest)
    : cores_(cores),
      partial_sums_(
          setup.scratch<real>(partial_sums_size(device_attribute(cudaDevAttrMultiProcessorCount)))) {
  for (const Product& p : largest) {
    const auto able = candidates_for(p, cores, SIZE_MAX);
    std::vector<Variant> variants;
    variants.reserve(able.size());
    for (const Candidate* c : able)
      variants.push_back({c->kernel.name, [&p, c] { return plan_product(p, *c).microseconds; }});
    if (able[choose_variant(variants)]->kernel.method == Method::split_beforehand)
      split_bytes_ = max(split_bytes_, SplitOperands(p).bytes());
  }
  if (split_bytes_ == 0) return;
  constexpr size_t alignment = alignof(SplitTile);
  split_ = setup.scratch<char>(split_bytes_ + alignment);
  split_ += -reinterpret_cast<uintptr_t>(split_) % alignment;
}

void Multiplier::multiply(const Product& product, cudaStream_t stream) const {
  launch(product, quickest(product, candidates_for(product, cores_, split_bytes_)), stream);
}

void Multiplier::multiply_both(const Product& first, Product second) const {
  const auto able = candidates_for(first, cores_, split_bytes_),
             also = candidates_for(second, cores_, split_bytes_);
  Plan a = quickest(first, able), b = quickest(second, also);
  // Two small products can fill the SMs between them, with larger tiles than either could alone. A product
  // that is cut for clusters already leaves room for the other, so it keeps its plan.
  if (BUILD_ARCH >= 90 && able == also && !a.schedule.in_clusters) {
    const Plan both = quickest(first, able, &second);
    if (both.microseconds < a.microseconds + b.microseconds - b.candidate->start_us)
      a = both, b = plan_product(second, *both.candidate, &first);
  }
  second.independent = true;
  launch(first, a, nullptr);
  launch(second, b, nullptr);
}
