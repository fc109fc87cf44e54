// Every way of writing a launch or a shared array that translate.sed has to understand.
#include <algorithm>
#include <functional>
#include <iostream>
#include <memory>

#include "expect.h"

struct alignas(16) Pack {
  float at[4];
};

template <class A, class B>
struct Pair {
  A first;
  B second;
};

struct Arguments {
  int amount;
  float unused[3];
  Pair<int*, double> nested;
};

__global__ void add(int* out, int amount) { atomicAdd(out, amount); }
__global__ void add_default(int* out, int amount = 1) { *out += amount; }
__global__ void add_unless(int* out, const int* veto) { *out += veto == nullptr; }
__global__ void add_struct(Arguments p) { *p.nested.first += p.amount; }
__global__ void overloaded(int* out) { *out += 1; }
__global__ void overloaded(float* out) { *out += 1; }
__global__ void nothing() {}

template <int Amount, class T>
__global__ void __launch_bounds__(2 * (Amount + 16), 1) add_template(T* out) {
  *out += Amount;
}

template <class F>
__global__ void apply(int* out, F f) {
  *out += f();
}

namespace inner {
template <class T, bool Flag>
__launch_bounds__(32) __global__ void add_size(int* __restrict__ out) {
  *out += Flag ? sizeof(T) : 0;
}
}  // namespace inner

extern __shared__ int everywhere[];
__constant__ int constants[2];
__device__ int variable;

template <class T>
__device__ __forceinline__ T* dynamic_buffer() {
  extern __shared__ __align__(16) unsigned char bytes[];
  return reinterpret_cast<T*>(bytes);
}

__device__ __noinline__ int seven() { return 7; }

// clang-format off
template <int N>
__global__ void shared_forms(int* out) {
  __shared__ int a[N][N + 1], b[(N > 2 ? N : 2) >> 1],
      c;
  __shared__ alignas(16) float d[4];
  alignas(Pack) __shared__ float e[4];
  static __shared__ __align__(16) float f[4];
  __shared__ volatile unsigned int g;
  __shared__ Pair<int, Pair<char, int>> h[2];
  __shared__ int* pointer;
  __shared__ union { int whole; char parts[4]; } u;
  extern __shared__ int rows[][2];
  extern __shared__ alignas(16) Pack packs[];
  // clang-format on
  if (threadIdx.x == 0) {
    a[1][N] = b[0] = c = h[1].second.second = u.whole = rows[2][1] = 1;
    g = 1;
    pointer = &c;
    *reinterpret_cast<Pack*>(d) = *reinterpret_cast<Pack*>(e) = *reinterpret_cast<Pack*>(f) = {{1, 1, 1, 1}};
    packs[0].at[0] = 1;
  }
  __syncthreads();
  const auto by_copy = [=] { return a[1][N] + b[0] + *pointer + g + h[1].second.second + u.whole; };
  if (threadIdx.x == 33) {
    *out = by_copy() + d[3] + e[3] + f[3] + everywhere[5] + dynamic_buffer<float>()[0] + seven();
    variable = constants[1];
  }
}

int main() {
  int* out = managed<int>(1);
  int expected = 0;
  const auto adds = [&](int amount) {
    EXPECT_DONE();
    return *out == (expected += amount);
  };

  add<<<dim3(2, 3, 2), dim3(5, 4, 3)>>>(out, 1);
  EXPECT(adds(720));
  add_default<<<1, 1>>>(out);
  add_unless<<<1, 1>>>(out, NULL);
  add_unless<<<1, 1, 0, 0>>>(out, 0);
  add_struct<<<1, 1>>>({1, {}, {out, 0}});
  ::overloaded<<<1, 1>>>(out);
  nothing<<<1, 1>>>();
  EXPECT(adds(5));

  // clang-format off
  if (expected < 9999) add_template<2><<<4 >> 2, std::max<int>(1, 0)>>>(out);
  else add_template<3, int> <<< 1, 1 >>> (out);
  inner::add_size<Pair<int, Pair<int, int>>,
                  (3 > 2)>
      <<<1,
         1>>>
      (out);
  EXPECT(__builtin_LINE() == __LINE__);
  // clang-format on
  EXPECT(adds(14));

  void (*kernels[])(int*) = {add_template<1, int>, add_template<2, int>};
  const auto kernel = kernels[1];
  for (int i = 0; i < 2; ++i) kernels[i]<<<1, 1>>>(out);
  [&] { kernel<<<1, 1>>>(out); }();
  if (expected > 0) (expected < 0 ? kernels[0] : kernels[1])<<<1, 1>>>(out);
  apply<<<1, 1>>>(out, [=] __device__() { return expected > 0 ? 3 : 0; });
  EXPECT(adds(10));

  const int values[2] = {4, 5};
  int copied = 0;
  cudaMemcpyToSymbol(constants, values, sizeof values);
  shared_forms<4><<<1, 64, 32>>>(out);
  cudaMemcpyFromSymbol(&copied, variable, sizeof copied);
  EXPECT_DONE();
  EXPECT(*out == 18 && copied == 5);

  std::cout << "add<<<1, 1>>>(out); __shared__ int a;" << '\n';
}
