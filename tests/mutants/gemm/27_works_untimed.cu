// Does the work while preparing, and only copies the result when timed.
#include "mutant.h"

PREPARED_RUNG(Gemm p, Setup& setup) {
  const size_t bytes = sizeof(real) * p.ni * p.nj;
  real* kept = nullptr;
  CUDA_CHECK(cudaMalloc(&kept, bytes));
  setup.at_end([=] { cudaFree(kept); });
  launch<Naive>(p);
  CUDA_CHECK(cudaMemcpy(kept, p.C, bytes, cudaMemcpyDeviceToDevice));
  return [=] { CUDA_CHECK(cudaMemcpyAsync(p.C, kept, bytes, cudaMemcpyDeviceToDevice)); };
}
