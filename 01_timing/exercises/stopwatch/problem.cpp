#include "harness/problem.h"

#include "stopwatch.h"

template <class T>
static TimedOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), a["x"], a["y"]};
}

template <class T>
static void plain_loops(TimedOf<T> p) {
  for (int i = 0; i < p.n; ++i) p.y[i] = 2 * p.x[i];
}

static double operations(Timed p) { return p.n; }

PROBLEM(problem) {
  problem.name = "STOPWATCH";
  problem.summary = "y = 2 x, timed";
  problem.dimensions = {{"n"}};
  problem.arrays = {{"x", "n", Role::input}, {"y", "n", Role::output}};
  problem.mini = {{5003}};
  problem.standard = {{1 << 20}};
  problem.large = {{1 << 26}};
}
