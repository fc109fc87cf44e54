// What the small programs in this folder share.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#define EXPECT(...)                                                     \
  do {                                                                  \
    if (!(__VA_ARGS__)) {                                               \
      printf("%s:%d: expected %s\n", __FILE__, __LINE__, #__VA_ARGS__); \
      printf("%s\n", cudaGetErrorString(cudaGetLastError()));           \
      exit(1);                                                          \
    }                                                                   \
  } while (false)

#define EXPECT_DONE() EXPECT(cudaDeviceSynchronize() == cudaSuccess && cudaPeekAtLastError() == cudaSuccess)

// Zeroed memory that the host can read too.
template <class T>
T* managed(size_t count) {
  T* pointer = nullptr;
  EXPECT(cudaMallocManaged(&pointer, count * sizeof(T)) == cudaSuccess);
  memset(pointer, 0, count * sizeof(T));
  return pointer;
}

struct Case {
  const char* name;
  void (*run)();
};

// Runs the case that the command line names, and prints the error that it leaves behind.
inline int run_case(char** argv, std::initializer_list<Case> cases) {
  for (const Case& c : cases) {
    if (argv[1] == nullptr || strcmp(argv[1], c.name) != 0) continue;
    c.run();
    cudaDeviceSynchronize();
    const cudaError_t error = cudaGetLastError();
    printf("%s: %s\n", cudaGetErrorName(error), cudaGetErrorString(error));
    return 0;
  }
  return 2;
}
