// Uses and misuses of the runtime. Each case leaves one error behind, or none.
#include <vector>

#include "expect.h"

struct alignas(16) Pack {
  float at[4];
};

struct Arguments {
  int n;
  float* fine;
  struct {
    const float* pointer;
  } inner;
};

__global__ void nothing() {}
__global__ void also_nothing() {}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }
__global__ void take(Arguments) {}
__global__ void say() { printf("thread %u\n", threadIdx.x); }

template <class T>
__global__ void copy(float* to, const float* from) {
  *reinterpret_cast<T*>(to) = *reinterpret_cast<const T*>(from);  // misaligned
}

template <int N>
__global__ void touch_static(int at) {
  __shared__ float tile[N];
  static_cast<volatile float*>(tile)[at] = 1;
}

__global__ void touch_dynamic(int at) {
  extern __shared__ float buffer[];
  buffer[at] = 1;
}

__global__ void read_fresh(float* out) {
  __shared__ float fresh;
  out[blockIdx.x] = fresh;
  fresh = 1;
}

__global__ void some_leave(unsigned staying) {
  if (threadIdx.x >= staying) return;
  __syncthreads();  // never complete
}

__global__ void two_barriers() {
  if (threadIdx.x < 32) {
    __syncthreads();  // first barrier
  } else {
    __syncthreads();  // second barrier
  }
}

__global__ void half_shuffle(unsigned mask) {
  if (threadIdx.x < 16) __shfl_down_sync(mask, 1, 1);  // lonely shuffle
  __syncthreads();
}

static void graph() {
  int* number = managed<int>(1);
  cudaStream_t stream, side;
  cudaEvent_t fork, join;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamCreateWithPriority(&side, cudaStreamNonBlocking, -1);
  cudaEventCreate(&fork);
  cudaEventCreate(&join);

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(number, 0, sizeof(int), stream);
  for (int digit = 1; digit <= 2; ++digit) append<<<1, 1, 0, stream>>>(number, digit);
  cudaEventRecord(fork, stream);
  cudaStreamWaitEvent(side, fork);
  append<<<1, 1, 0, side>>>(number, 3);
  cudaEventRecord(join, side);
  cudaStreamWaitEvent(stream, join);
  append<<<1, 1, 0, stream>>>(number, 4);
  cudaGraph_t recorded;
  cudaGraphExec_t executable;
  cudaStreamEndCapture(stream, &recorded);
  cudaGraphInstantiate(&executable, recorded);
  cudaGraphDestroy(recorded);
  EXPECT(*number == 0);

  for (int run = 0; run < 2; ++run) {
    cudaGraphLaunch(executable, stream);
    EXPECT(*number == 1234);
    append<<<1, 1, 0, side>>>(number, 5);
    EXPECT(*number == 12345);
  }
  float milliseconds = 1;
  cudaEventElapsedTime(&milliseconds, fork, join);
  EXPECT(milliseconds == 0);
  cudaGraphExecDestroy(executable);
  for (cudaEvent_t event : {fork, join}) cudaEventDestroy(event);
  for (cudaStream_t done : {stream, side}) cudaStreamDestroy(done);
}

static float host[64];

static float* device() {
  float* pointer = nullptr;
  cudaMalloc(&pointer, sizeof host);
  return pointer;
}

static void rows() {
  const char text[] = "abcdef";
  char back[13] = {};
  float* to = device();
  cudaMemset(to, '.', 12);
  cudaMemcpy2D(to, 4, text, 2, 2, 3, cudaMemcpyHostToDevice);
  cudaMemset2D(to, 4, '!', 1, 2);
  cudaMemcpy(back, to, 12, cudaMemcpyDeviceToHost);
  EXPECT(strcmp(back, "!b..!d..ef..") == 0);
}

static void fresh_memory() {
  float* out = managed<float>(3);
  cudaMemcpy(out + 2, device(), sizeof(float), cudaMemcpyDefault);
  read_fresh<<<2, 1>>>(out);
  EXPECT(isnan(out[0]) && isnan(out[1]) && isnan(out[2]));
}

static void opt_in() {
  cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);
  nothing<<<1, 1, 65536>>>();
  EXPECT_DONE();
}

static void recovery() {
  int* number = managed<int>(1);
  some_leave<<<9, 64>>>(40);
  append<<<1, 1>>>(number, 1);  // does not run, as after a fault on a GPU
  EXPECT(cudaMemcpy(host, number, 4, cudaMemcpyDeviceToHost) == cudaErrorLaunchFailure);
  EXPECT(cudaGetLastError() == cudaErrorLaunchFailure);
  some_leave<<<9, 64>>>(64);
  append<<<1, 1>>>(number, 2);
  EXPECT(*number == 2);
}

static float* freed() {
  float* pointer = device();
  cudaFree(pointer);
  return pointer;
}

// clang-format off
int main(int, char** argv) {
  return run_case(argv, {
    {"graph", graph},
    {"rows", rows},
    {"fresh_memory", fresh_memory},
    {"opt_in", opt_in},
    {"recovery", recovery},
    {"printf", [] { say<<<1, 2>>>(); }},
    {"at_the_limits", [] { nothing<<<1, dim3(4, 4, 64), 49152>>>(); nothing<<<dim3(1, 65535), 1>>>(); }},
    {"offset_pointers", [] { take<<<1, 1>>>({0x5555, device() - 1, {device() + 1000}}); take<<<1, 1>>>({}); }},
    {"big_block", [] { nothing<<<1, dim3(33, 32)>>>(); }},
    {"deep_block", [] { nothing<<<1, dim3(1, 1, 65)>>>(); }},
    {"empty_grid", [] { nothing<<<0, 1>>>(); }},
    {"tall_grid", [] { nothing<<<dim3(1, 65536), 1>>>(); }},
    {"bounds", [] { bounded<<<1, 129>>>(); }},
    {"much_dynamic", [] { nothing<<<1, 1, 49153>>>(); }},
    {"much_static", [] { touch_static<12289><<<1, 1>>>(0); }},
    {"much_together", [] { touch_static<8192><<<1, 1, 20000>>>(0); }},
    {"other_opted_in", [] { opt_in(); also_nothing<<<1, 1, 65536>>>(); }},
    {"opt_in_too_much", [] { cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 65537); }},
    {"past_static", [] { touch_static<32><<<1, 1>>>(32); }},
    {"past_dynamic", [] { touch_dynamic<<<1, 1, 32>>>(8); }},
    {"past_global", [] { copy<float><<<1, 1>>>(device() + 64, device()); }},
    {"misaligned_load", [] { copy<float4><<<1, 1>>>(device(), device() + 2); }},
    {"misaligned_store", [] { copy<Pack><<<1, 1>>>(device() + 1, device()); }},
    {"lanes_leave", [] { some_leave<<<1, 64>>>(40); }},
    {"warp_leaves", [] { some_leave<<<1, 64>>>(32); }},
    {"two_barriers", [] { two_barriers<<<1, 64>>>(); }},
    {"half_shuffle", [] { half_shuffle<<<1, 32>>>(~0U); }},
    {"not_in_mask", [] { half_shuffle<<<1, 32>>>(0xff); }},
    {"host_pointer", [] { copy<float><<<1, 1>>>(device(), std::vector<float>(9).data()); }},
    {"host_pointer_in_struct", [] { take<<<1, 1>>>({1, device(), {host}}); }},
    {"freed_pointer", [] { copy<float><<<1, 1>>>(freed(), device()); }},
    {"swapped_copy", [] { cudaMemcpy(host, device(), sizeof host, cudaMemcpyHostToDevice); }},
    {"long_copy", [] { cudaMemcpy(host, device() + 1, sizeof host, cudaMemcpyDeviceToHost); }},
    {"long_memset", [] { cudaMemset(device(), 0, sizeof host + 1); }},
    {"host_memset", [] { cudaMemset(host, 0, 4); }},
    {"double_free", [] { cudaFree(freed()); }},
    {"huge_malloc", [] { float* p; cudaMalloc(&p, ~size_t{0}); }},
  });
}
// clang-format on
