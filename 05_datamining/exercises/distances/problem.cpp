#include "harness/problem.h"

#include "distances.h"
#include "harness/cpu_loops.h"

template <class T>
static DistancesOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), a["x"], a["y"], a["z"], a["D"]};
}

template <class T>
static void plain_loops(DistancesOf<T> p) {
#pragma omp parallel for if (p.n * p.n > worth_threads)
  for (int i = 0; i < p.n; ++i) {
    for (int j = 0; j < p.n; ++j)
      p.D[i * p.n + j] = squared(p.x[i] - p.x[j], p.y[i] - p.y[j], p.z[i] - p.z[j]);
  }
}

static double operations(Distances p) { return 8.0 * p.n * p.n; }

PROBLEM(problem) {
  problem.name = "DISTANCES";
  problem.summary = "D = squared distances between all pairs of points";
  problem.dimensions = {{"n"}};
  problem.arrays = {
      {"x", "n", Role::input}, {"y", "n", Role::input}, {"z", "n", Role::input}, {"D", "n n", Role::output}};
  problem.mini = {{141}};
  problem.standard = {{6144}};
  problem.large = {{16384}};
}
