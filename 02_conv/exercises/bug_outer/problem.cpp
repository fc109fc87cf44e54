#include "harness/problem.h"

#include "bug_outer.h"

template <class T>
static BugOuterOf<T> arguments(const Arrays<T>& a) {
  return {a("rows"), a("columns"), a["u"], a["v"], a["A"]};
}

template <class T>
static void plain_loops(BugOuterOf<T> p) {
  for (int at = 0; at < p.rows * p.columns; ++at) p.A[at] = p.u[at / p.columns] * p.v[at % p.columns];
}

static double operations(BugOuter p) { return 1.0 * p.rows * p.columns; }

PROBLEM(problem) {
  problem.name = "BUG_OUTER";
  problem.summary = "A = the outer product of u and v";
  problem.dimensions = {{"rows", 1, most_grid_rows}, {"columns"}};
  problem.arrays = {
      {"u", "rows", Role::input}, {"v", "columns", Role::input}, {"A", "rows columns", Role::output}};
  problem.mini = {{67, 141}};
  problem.standard = {{512, 2048}};
  problem.large = {{8192, 16384}};
}
