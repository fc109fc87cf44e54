// The grader's side: hands saxpy() host arrays, counts its allocations, and refuses each of its calls in
// turn.
#include <stdexcept>
#include <string>
#include <vector>

#include "saxpy.h"

namespace spy {
static int calls, refused_call, allocations;

static bool refuses() { return ++calls == refused_call; }

static cudaError_t freeing(void* pointer) {
  if (pointer != nullptr) --allocations;
  return cudaFree(pointer);
}
}  // namespace spy

#define cudaMalloc(...) \
  (spy::refuses() ? cudaErrorMemoryAllocation : (++spy::allocations, cudaMalloc(__VA_ARGS__)))
#define cudaMemcpy(...) (spy::refuses() ? cudaErrorInvalidValue : cudaMemcpy(__VA_ARGS__))
#define cudaFree spy::freeing
#define main students_main
#include "saxpy.cu"  // NOLINT(bugprone-suspicious-include)
#undef main
#undef cudaMalloc
#undef cudaMemcpy

RUNG(Saxpy p) {
  if (!started) todo();
  const size_t bytes = p.n * sizeof(float);
  std::vector<float> x(p.n), y(p.n);
  CUDA_CHECK(cudaMemcpy(x.data(), p.x, bytes, cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaMemcpy(y.data(), p.y, bytes, cudaMemcpyDeviceToHost));
  spy::calls = spy::refused_call = spy::allocations = 0;
  CUDA_CHECK(saxpy(p.n, 2, x.data(), y.data()));
  if (spy::calls == 0) throw std::runtime_error("saxpy calls neither cudaMalloc nor cudaMemcpy");
  if (spy::allocations != 0) throw std::runtime_error("saxpy does not free all that it allocates");
  CUDA_CHECK(cudaMemcpy(p.y, y.data(), bytes, cudaMemcpyHostToDevice));

  // The last call first: going on after a refused copy does less harm than after a refused allocation.
  for (spy::refused_call = spy::calls; spy::refused_call > 0; --spy::refused_call) {
    spy::calls = 0;
    if (saxpy(p.n, 2, x.data(), y.data()) != cudaSuccess) continue;
    throw std::runtime_error("saxpy returns cudaSuccess although call " + std::to_string(spy::refused_call) +
                             " of cudaMalloc and cudaMemcpy gave an error");
  }
}
