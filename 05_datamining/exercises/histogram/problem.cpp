#include "harness/problem.h"

#include "histogram.h"

template <class T>
static HistogramOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), a("bins"), a["x"], a["counts"]};
}

template <class T>
static void plain_loops(HistogramOf<T> p) {
  for (int i = 0; i < p.n; ++i) p.counts[bin_of(static_cast<real>(p.x[i]), p.bins)] += 1;
}

static double operations(Histogram p) { return p.n; }

PROBLEM(problem) {
  problem.name = "HISTOGRAM";
  problem.summary = "counts of x in equal bins";
  problem.dimensions = {{"n"}, {"bins", 1, 8192}};
  problem.arrays = {{"x", "n", Role::input, 0, 1}, {"counts", "bins", Role::output}};
  problem.mini = {{5003, 37}};
  problem.standard = {{1 << 25, 256}};
  problem.large = {{1 << 28, 256}};
  problem.awkward = {{{70001, 100}}};  // several blocks
}
