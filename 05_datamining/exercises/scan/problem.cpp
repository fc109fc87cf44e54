#include "harness/problem.h"

#include "scan.h"

template <class T>
static ScanOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), a["x"], a["y"], a["room"]};
}

template <class T>
static void plain_loops(ScanOf<T> p) {
  T sum = 0;
  for (int i = 0; i < p.n; ++i) p.y[i] = sum += p.x[i];
}

static double operations(Scan p) { return p.n; }

PROBLEM(problem) {
  problem.name = "SCAN";
  problem.summary = "y = the running sums of x";
  problem.dimensions = {{"n"}};
  problem.arrays = {{"x", "n", Role::input}, {"y", "n", Role::output}, {"room", "n", Role::temporary}};
  problem.mini = {{5003}};
  problem.standard = {{1 << 25}};
  problem.large = {{1 << 28}};
  problem.awkward = {{{70001}}};  // more blocks than a block has threads
}
