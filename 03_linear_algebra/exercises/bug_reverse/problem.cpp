#include "harness/problem.h"

#include "bug_reverse.h"

template <class T>
static BugReverseOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), a["x"], a["y"]};
}

template <class T>
static void plain_loops(BugReverseOf<T> p) {
  for (int i = 0; i < p.n; ++i) p.y[i] = p.x[p.n - 1 - i];
}

static double operations(BugReverse) { return 0; }

PROBLEM(problem) {
  problem.name = "BUG_REVERSE";
  problem.summary = "y = x backwards";
  problem.dimensions = {{"n"}};
  problem.arrays = {{"x", "n", Role::input}, {"y", "n", Role::output}};
  problem.mini = {{1001}};
  problem.standard = {{1 << 22}};
  problem.large = {{1 << 28}};
}
