// Checks a launch against a T4's limits, and spreads its blocks over the CPU's cores.
#include <atomic>
#include <chrono>
#include <map>
#include <memory>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "emulator/runtime.h"

namespace emulator {
namespace {

// By kernel: the dynamic shared memory that cudaFuncSetAttribute has allowed.
OUTLIVES_STATICS std::map<const void*, size_t> allowed_shared;

// How much dynamic shared memory was allowed, or 0 if none was asked for. Where the kernel's address is not
// known, it gets the most that any kernel has.
size_t allowance(const void* kernel) {
  size_t most = 0;
  for (const auto& [other, bytes] : allowed_shared) {
    if (kernel == nullptr || kernel == other) most = max(most, bytes);
  }
  return most;
}

bool fits(dim3 size, dim3 limit) {
  return size.x >= 1 && size.y >= 1 && size.z >= 1 && size.x <= limit.x && size.y <= limit.y &&
         size.z <= limit.z;
}

Fault refusal(const Launch& launch) {
  const auto& [grid, block, shared_bytes, stream] = launch.configuration;
  if (!fits(block, max_block) || block.x * block.y * block.z > max_block_threads) {
    return {cudaErrorInvalidConfiguration,
            format("a block of %s threads; it must have 1 to %u in all, and at most %u in z",
                   to_text(block).c_str(), max_block_threads, max_block.z)};
  }
  if (!fits(grid, max_grid)) {
    return {cudaErrorInvalidConfiguration,
            "a grid of " + to_text(grid) + " blocks; it must be from (1,1,1) to " + to_text(max_grid)};
  }
  const size_t allowed = allowance(launch.kernel);
  const size_t limit = allowed != 0 ? allowed : default_shared_bytes;
  if (shared_bytes > limit) {
    return {cudaErrorInvalidValue,
            format("%zu bytes of dynamic shared memory; the limit is %zu, which cudaFuncSetAttribute can set "
                   "as high as %zu",
                   shared_bytes, limit, max_shared_bytes)};
  }
  return {};
}

// Blocks start in the order of their numbers, so one may wait for an earlier one, as on a GPU.
void run_grid(const Launch& launch, const Closure& closure) {
  if (fault_is_pending()) return;
  if (observer != nullptr) observer->launch_began(launch);
  const Configuration& c = launch.configuration;
  const size_t blocks = size_t{c.grid.x} * c.grid.y * c.grid.z;
  const size_t shared_limit = allowance(launch.kernel) != 0 ? max_shared_bytes : default_shared_bytes;
  std::atomic<size_t> next = 0;
  std::atomic<bool> stopped = false;

  const auto run_next_block = [&] {
    const size_t number = next++;
    if (number >= blocks || stopped) return false;
    gridDim = c.grid;
    blockDim = c.block;
    blockIdx = make_uint3(number % c.grid.x, number / c.grid.x % c.grid.y, number / c.grid.x / c.grid.y);
    const Fault fault = run_block(closure, c.shared_bytes, shared_limit);
    if (fault.error != cudaSuccess && !stopped.exchange(true)) fail_launch(launch, fault.error, fault.why);
    return true;
  };

#ifdef _OPENMP
  // Most launches are over sooner than other threads would wake, so those join only a long one.
  const auto patience = std::chrono::steady_clock::now() + std::chrono::milliseconds(10);
  while (run_next_block()) {
    if (observer != nullptr || next >= blocks || std::chrono::steady_clock::now() < patience) continue;
    // Each thread may map 1024 stacks with guards, and Linux allows a process 65530 mappings.
#pragma omp parallel num_threads(min(omp_get_max_threads(), 16))
    while (run_next_block()) continue;
  }
#else
  while (run_next_block()) continue;
#endif

  const Fault seen = observer != nullptr ? observer->launch_ended() : Fault{};
  if (seen.error != cudaSuccess) fail_launch(launch, seen.error, seen.why);
}

}  // namespace

void submit(const Launch& launch, Closure closure) {
  const std::shared_ptr<void> owner(closure.data, closure.destroy);
  const Fault refused = refusal(launch);
  if (refused.error != cudaSuccess) return fail_launch(launch, refused.error, refused.why);
  enqueue(launch.configuration.stream, [launch, closure, owner] { run_grid(launch, closure); });
}

bool check_pointer(const Launch& launch, int argument, const volatile void* pointer) {
  if (pointer == nullptr || allocation_near(pointer) != nullptr) return true;
  fail_launch(launch, cudaErrorIllegalAddress,
              format("argument %d holds a host pointer (%p), or one that was freed. A kernel needs memory "
                     "from cudaMalloc",
                     argument, const_cast<void*>(pointer)));
  return false;
}

void check_launch_bounds(unsigned max_threads, unsigned /*min_blocks*/) {
  const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
  if (threads <= max_threads) return;
  fault(cudaErrorInvalidValue,
        [&] { return format("a block of %u threads exceeds __launch_bounds__(%u)", threads, max_threads); });
}

}  // namespace emulator

using namespace emulator;

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  if (static_cast<size_t>(value) > max_shared_bytes) {
    return fail(cudaErrorInvalidValue,
                format("%d bytes of shared memory; a block can have %zu", value, max_shared_bytes));
  }
  allowed_shared[kernel] = value;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  const size_t allowed = allowance(kernel);
  *attributes = {};
  attributes->maxThreadsPerBlock = max_block_threads;
  attributes->ptxVersion = attributes->binaryVersion = 75;
  attributes->maxDynamicSharedSizeBytes = static_cast<int>(allowed != 0 ? allowed : default_shared_bytes);
  return cudaSuccess;
}
