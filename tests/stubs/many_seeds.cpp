// Checks every rung of a program on many seeds at tiny shapes, far sooner than a process for each seed could.
// It takes the place of main:
//   make EXTRA_SOURCES=tests/stubs/many_seeds.cpp LDFLAGS=-Wl,--wrap=main
//   ./run SEEDS_FOR_EACH_SHAPE [PROBLEM...]
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>

#include "harness/check/reference.h"
#include "harness/cli/plan.h"
#include "harness/cli/sizes.h"
#include "harness/cli/text.h"
#include "harness/run/gpu.h"
#include "harness/run/rung_setup.h"

namespace {

std::vector<Size> tiny_sizes(const Problem& problem) {
  const std::vector<std::vector<int>> extents = {{1},  {2},       {3},           {4},           {5},
                                                 {33}, {1, 7, 2}, {33, 2, 1, 3}, {2, 33, 1, 4}, {7, 1, 33}};
  std::vector<Size> sizes;
  for (const std::vector<int>& wanted : extents) {
    Size size{{}, problem.has_steps() ? std::vector{1, 2, 7}[sizes.size() % 3] : 0};
    for (const Dimension& dimension : problem.dimensions) {
      int extent = std::clamp(wanted[size.dims.size() % wanted.size()], dimension.minimum, dimension.maximum);
      if (dimension.not_above != nullptr)
        extent = std::min(extent, problem.extent(dimension.not_above, size));
      size.dims.push_back(extent);
    }
    sizes.push_back(size);
  }
  return sizes;
}

// All seeds of one shape. A seed's arrays lie in one slab, so one copy moves them and nothing waits in
// between.
class Batch {
 public:
  Batch(const Problem& problem, const Size& size, int first_seed, int seeds)
      : problem_(problem),
        size_(size),
        first_seed_(first_seed),
        seeds_(seeds),
        inputs_(seeds),
        references_(seeds) {
    for (const Array& array : problem.arrays) {
      offsets_.push_back(slab_);
      slab_ += (problem.count(array, size) + 63) / 64 * 64;  // keeps the next one aligned
    }
    host_.assign(slab_ * seeds, static_cast<real>(unknown));
#pragma omp parallel for
    for (int s = 0; s < seeds; ++s) {
      inputs_[s] = generate_inputs(problem, size, first_seed + s);
      references_[s] = std::make_unique<Reference>(problem, size, inputs_[s]);
      for (size_t a = 0; a < offsets_.size(); ++a) {
        if (problem.arrays[a].is_given())
          std::memcpy(&host_[s * slab_ + offsets_[a]], inputs_[s][a].data(), inputs_[s][a].bytes());
      }
    }
    device_ = std::make_unique<DeviceBuffer<real>>(slab_ * (2 * seeds + 1));
    copy(slab(1), host_.data(), host_.size());
  }

  // Returns how many seeds did not pass, or nothing if the rung does not run here.
  std::optional<int> check(const Rung& rung) {
    try {
      run(rung);
    } catch (const Skipped&) {
      return std::nullopt;
    } catch (const NotStarted&) {
      return std::nullopt;
    }
    int failures = 0;
#pragma omp parallel for schedule(dynamic, 8)
    for (int s = 0; s < seeds_; ++s) {
      HostArrays<real> outputs;
      for (size_t a = 0; a < offsets_.size(); ++a) {
        outputs.push_back(allocate(problem_, problem_.arrays[a], size_));
        std::memcpy(outputs[a].data(), &host_[s * slab_ + offsets_[a]], outputs[a].bytes());
      }
      Result result;
      result.timing.samples = 1;
      references_[s]->judge(outputs, result);
      if (result.status == Status::pass && result.timing.samples == 0)
        result.conclude(Status::fail, "it is right, but has lost its time");
      if (result.status == Status::pass) continue;
#pragma omp critical
      if (++failures == 1) {
        std::printf("%s %s at %s, seed %d: %s\n", problem_.name, rung.name.c_str(),
                    size_text(problem_, size_).c_str(), first_seed_ + s, result.note);
      }
    }
    return failures;
  }

 private:
  static void copy(real* to, const real* from, size_t count) {
    CUDA_CHECK(cudaMemcpyAsync(to, from, count * sizeof(real), cudaMemcpyDefault));
  }

  // Rungs work in slab 0. Then come each seed's inputs, and then its results.
  real* slab(int index) const { return device_->data() + index * slab_; }

  void run(const Rung& rung) {
    Arrays<real> arrays{problem_, size_, {}};
    for (const size_t offset : offsets_) arrays.pointers.push_back(slab(0) + offset);
    RungArguments arguments{};
    problem_.rung_arguments(arrays, arguments);
    RungSetup setup(false);
    const Job job = rung.prepare(arguments.bytes, setup);
    setup.poison_scratch();
    for (int s = 0; s < seeds_; ++s) {
      copy(slab(0), slab(1 + s), slab_);
      job();
      copy(slab(1 + seeds_ + s), slab(0), slab_);
    }
    CUDA_CHECK(cudaGetLastError());
    copy(host_.data(), slab(1 + seeds_), host_.size());
    CUDA_CHECK(cudaDeviceSynchronize());
  }

  const Problem& problem_;
  const Size& size_;
  int first_seed_, seeds_;
  std::vector<HostArrays<real>> inputs_;
  std::vector<std::unique_ptr<Reference>> references_;
  std::vector<size_t> offsets_;
  size_t slab_ = 0;
  std::vector<real> host_;
  std::unique_ptr<DeviceBuffer<real>> device_;
};

}  // namespace

extern "C" int __wrap_main(int argc, char** argv) {
  const int seeds = whole_number(argc > 1 ? argv[1] : "", "the number of seeds", 1, 1'000'000);
  Options options;
  options.kernels.assign(argv + 2, argv + argc);
  const Gpu gpu = open_gpu(0);
  int all_failures = 0;
  for (const Ladder* ladder : chosen_ladders(options)) {
    int first_seed = 0, runs = 0, failures = 0;
    for (const Size& size : tiny_sizes(ladder->problem)) {
      Batch batch(ladder->problem, size, first_seed, seeds);
      first_seed += seeds;
      for (const Rung& rung : ladder->rungs) {
        if (!rung.why_absent.empty() || (rung.hopper_only && gpu.arch != 90)) continue;
        const std::optional<int> failed = batch.check(rung);
        runs += failed ? seeds : 0;
        failures += failed.value_or(0);
      }
    }
    std::printf("%s: %d runs, %d did not pass\n", ladder->problem.name, runs, failures);
    std::fflush(stdout);
    all_failures += failures;
  }
  return all_failures > 0 ? 1 : 0;
}
