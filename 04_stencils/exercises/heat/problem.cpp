#include "harness/problem.h"

#include <algorithm>

#include "harness/cpu_loops.h"
#include "heat.h"

template <class T>
static HeatOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), a("steps"), a["A"], a["B"]};
}

template <class T>
static void plain_loops(HeatOf<T> p) {
  const int n = p.n;
  for (int t = 0; t < p.steps; ++t) {
    std::copy_n(p.A, n * n, p.B);
#pragma omp parallel for if (n * n > worth_threads)
    for (int i = 1; i < n - 1; ++i) {
      for (int j = 1; j < n - 1; ++j) {
        p.A[i * n + j] = heat([&](int di, int dj) { return p.B[(i + di) * n + j + dj]; });
      }
    }
  }
}

static double operations(Heat p) { return 11.0 * p.n * p.n * p.steps; }

PROBLEM(problem) {
  problem.name = "HEAT";
  problem.summary = "steps of a 9-point heat stencil";
  problem.dimensions = {{"n"}};
  problem.arrays = {{"A", "n n", Role::in_place}, {"B", "n n", Role::temporary}};
  problem.mini = {{141}, 7};
  problem.standard = {{4096}, 8};
  problem.large = {{8192}, 100};
}
