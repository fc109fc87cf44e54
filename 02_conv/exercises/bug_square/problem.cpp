#include "harness/problem.h"

#include "bug_square.h"

template <class T>
static BugSquareOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), a["x"], a["y"]};
}

template <class T>
static void plain_loops(BugSquareOf<T> p) {
  for (int i = 0; i < p.n; ++i) p.y[i] = p.x[i] * p.x[i];
}

static double operations(BugSquare p) { return p.n; }

PROBLEM(problem) {
  problem.name = "BUG_SQUARE";
  problem.summary = "y = the squares of x";
  problem.dimensions = {{"n"}};
  problem.arrays = {{"x", "n", Role::input}, {"y", "n", Role::output}};
  problem.mini = {{1001}};
  problem.standard = {{1 << 20}};
  problem.large = {{1 << 28}};
}
