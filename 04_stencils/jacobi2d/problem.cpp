#include "harness/problem.h"

#include <algorithm>

#include "harness/cpu_loops.h"
#include "jacobi2d.h"

template <class T>
static Jacobi2dOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), a("steps"), a["A"], a["B"]};
}

template <class T>
static void plain_loops(Jacobi2dOf<T> p) {
  const int n = p.n;
  T *now = p.A, *next = p.B;
  std::copy_n(now, n * n, next);  // for the border
  for (int t = 0; t < p.steps; ++t) {
#pragma omp parallel for if (n * n > worth_threads)
    for (int i = 1; i < n - 1; ++i) {
      for (int at = i * n + 1; at < i * n + n - 1; ++at) {
        next[at] = fifth * (now[at] + now[at - 1] + now[at + 1] + now[at + n] + now[at - n]);
      }
    }
    std::swap(now, next);
  }
  if (now != p.A) std::copy_n(now, n * n, p.A);
}

static double operations(Jacobi2d p) { return 5.0 * p.n * p.n * p.steps; }

PROBLEM(problem) {
  problem.name = "JACOBI2D";
  problem.summary = "steps of a 5-point average";
  problem.dimensions = {{"n"}};
  problem.arrays = {{"A", "n n", Role::in_place}, {"B", "n n", Role::temporary}};
  problem.mini = {{141}, 11};
  problem.standard = {{1000}, 20};
  problem.large = {{8192}, 100};
  // Inner tiles over several passes, aligned and not; a pass in place.
  problem.awkward = {{{260}, 45}, {{301}, 76}, {{1102}, 2}};
}
