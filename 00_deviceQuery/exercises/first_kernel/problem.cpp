#include "harness/problem.h"

#include "first_kernel.h"

template <class T>
static FirstKernelOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), a["x"]};
}

template <class T>
static void plain_loops(FirstKernelOf<T> p) {
  for (int i = 0; i < p.n; ++i) p.x[i] += static_cast<T>(i);
}

static double operations(FirstKernel p) { return p.n; }

PROBLEM(problem) {
  problem.name = "FIRST_KERNEL";
  problem.summary = "x[i] += i";
  problem.dimensions = {{"n"}};
  problem.arrays = {{"x", "n", Role::in_place}};
  problem.mini = {{5003}};
  problem.standard = {{1 << 20}};
  problem.large = {{1 << 26}};
}
