#include "harness/problem.h"

#include "saxpy.h"

template <class T>
static SaxpyOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), a["x"], a["y"]};
}

template <class T>
static void plain_loops(SaxpyOf<T> p) {
  for (int i = 0; i < p.n; ++i) p.y[i] += 2 * p.x[i];
}

static double operations(Saxpy p) { return p.n; }

PROBLEM(problem) {
  problem.name = "SAXPY";
  problem.summary = "y = 2 x + y, from host memory";
  problem.dimensions = {{"n"}};
  problem.arrays = {{"x", "n", Role::input}, {"y", "n", Role::in_place}};
  problem.mini = {{5003}};
  problem.standard = {{1 << 20}};
  problem.large = {{1 << 26}};
}
