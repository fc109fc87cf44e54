// A CUDA program that knows nothing of the course, for nvprof to look at. Its argument says how it ends.
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <string>
#include <vector>

template <class T>
__global__ void scale(T* data, T factor) {
  data[blockIdx.x * blockDim.x + threadIdx.x] *= factor;
}

__device__ unsigned long long nanoseconds_now() {
  unsigned long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void wait_for(unsigned nanoseconds) {
  const unsigned long long end = nanoseconds_now() + nanoseconds;
  while (nanoseconds_now() < end) {
  }
}

int main(int argc, char** argv) {
  const std::string ending = argc > 1 ? argv[1] : "return";
  std::vector<float> host(1 << 20, 1);
  float* data = nullptr;
  if (cudaMalloc(&data, host.size() * sizeof(float)) != cudaSuccess) return 3;
  cudaMemcpy(data, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice);
  if (ending == "early") return 0;

  nvtxRangePushA("scaling");
  for (int i = 0; i < 3; ++i) scale<<<4096, 256>>>(data, 2.0F);
  nvtxRangePop();

  nvtxRangePushA("graph");
  cudaGraph_t recording = nullptr;
  cudaGraphExec_t graph = nullptr;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(data, 0, 1024, cudaStreamPerThread);
  scale<<<1, 32, 0, cudaStreamPerThread>>>(reinterpret_cast<int*>(data), 2);
  cudaStreamEndCapture(cudaStreamPerThread, &recording);
  cudaGraphInstantiateWithFlags(&graph, recording, 0);
  cudaGraphLaunch(graph, nullptr);
  nvtxRangePop();

  wait_for<<<1, 1>>>(5'000'000);  // nobody waits for this one
  if (ending == "reset") cudaDeviceReset();
  if (ending == "restart") {
    nvtxRangePushA("before the crash");
    cudaDeviceSynchronize();
    nvtxRangePop();
    scale<float><<<1, 1>>>(nullptr, 2);
    cudaDeviceSynchronize();
    execl(argv[0], argv[0], nullptr);
  }
  return 0;
}
