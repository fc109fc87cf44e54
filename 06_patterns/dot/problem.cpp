#include "harness/problem.h"

#include "dot.h"

template <class T>
static DotOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), a["x"], a["y"], a["dot"]};
}

template <class T>
static void plain_loops(DotOf<T> p) {
  T sum = 0;
  for (int i = 0; i < p.n; ++i) sum += p.x[i] * p.y[i];
  *p.dot = sum;
}

static double operations(Dot p) { return 2.0 * p.n; }

PROBLEM(problem) {
  problem.name = "DOT";
  problem.summary = "the sum of x[i] y[i]";
  problem.in_polybench = false;
  problem.dimensions = {{"n"}};
  problem.arrays = {{"x", "n", Role::input}, {"y", "n", Role::input}, {"dot", "1", Role::output}};
  problem.mini = {{5003}};
  problem.standard = {{1 << 24}};
  problem.large = {{1 << 28}};
  problem.awkward = {{{70001}}, {{110001}}};  // more blocks than a block has threads, and large blocks
}
