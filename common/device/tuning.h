// Choosing among a tuned rung's variants: kernels that give the same result, of which each is the quickest
// for some shapes. Their estimates of time rest on the constants in harness/tuning/table.h, which `make tune`
// fits to the GPU at hand. docs/tuning.md has the whole story.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

// A constant of the table. The reference stays valid, so code that is in a hurry may keep it.
const double& tuned(const char* name);

struct Variant {
  const char* name;  // family.kernel, as in the table
  // Its estimate. This reads the constants anew in every call, since `make tune` varies them to fit them.
  std::function<double()> microseconds;
};

// The index of the quickest of the variants that can run this shape here. If CUDA_LADDER_VARIANT names one of
// their family, that is taken instead, or the rung is skipped if it is not among them. So call this while the
// rung is being prepared, and not in its job.
size_t choose_variant(const std::vector<Variant>& offered);

// Whether CUDA_LADDER_VARIANT names this variant.
bool is_forced(const char* name);
