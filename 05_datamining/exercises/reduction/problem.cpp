#include "harness/problem.h"

#include "reduction.h"

template <class T>
static ReductionOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), a["x"], a["sum"]};
}

template <class T>
static void plain_loops(ReductionOf<T> p) {
  for (int i = 0; i < p.n; ++i) *p.sum += p.x[i];
}

static double operations(Reduction p) { return p.n; }

PROBLEM(problem) {
  problem.name = "REDUCTION";
  problem.summary = "the sum of x";
  problem.dimensions = {{"n"}};
  problem.arrays = {{"x", "n", Role::input}, {"sum", "1", Role::output}};
  problem.mini = {{5003}};
  problem.standard = {{1 << 25}};
  problem.large = {{1 << 28}};
  problem.awkward = {{{70001}}};  // more blocks than a block has threads
}
