#include "harness/problem.h"

#include <algorithm>

#include "harness/cpu_loops.h"
#include "jacobi1d.h"

template <class T>
static Jacobi1dOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), a("steps"), a["A"], a["B"]};
}

template <class T>
static void plain_loops(Jacobi1dOf<T> p) {
  T *now = p.A, *next = p.B;
  next[0] = now[0];
  next[p.n - 1] = now[p.n - 1];
  for (int t = 0; t < p.steps; ++t) {
#pragma omp parallel for if (p.n > worth_threads)
    for (int i = 1; i < p.n - 1; ++i) next[i] = third * (now[i - 1] + now[i] + now[i + 1]);
    std::swap(now, next);
  }
  if (now != p.A) std::copy_n(now, p.n, p.A);
}

static double operations(Jacobi1d p) { return 3.0 * p.n * p.steps; }

PROBLEM(problem) {
  problem.name = "JACOBI1D";
  problem.summary = "steps of a 3-point average";
  problem.dimensions = {{"n"}};
  problem.arrays = {{"A", "n", Role::in_place}, {"B", "n", Role::temporary}};
  problem.mini = {{1501}, 21};
  problem.standard = {{4096}, 10000};
  problem.large = {{16777216}, 1000};
  // One whole tile; several passes; long tiles; a pass in place.
  problem.awkward = {{{512}, 9}, {{1100}, 500}, {{30002}, 43}, {{1000003}, 3}};
}
