#include "harness/problem.h"

#include "harness/cpu_loops.h"
#include "mvt.h"

template <class T>
static MvtOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), a["A"], a["x1"], a["x2"], a["y1"], a["y2"]};
}

template <class T>
static void plain_loops(MvtOf<T> p) {
  multiply_vector(p.n, p.n, p.A, p.y1, p.x1, T{1}, T{1});
  multiply_vector_transposed(p.n, p.n, p.A, p.y2, p.x2, T{1}, T{1});
}

static double operations(Mvt p) { return 4.0 * p.n * p.n; }

PROBLEM(problem) {
  problem.name = "MVT";
  problem.summary = "x1 += A y1; x2 += A' y2";
  problem.dimensions = {{"n"}};
  problem.arrays = {{"A", "n n", Role::input},
                    {"x1", "n", Role::in_place},
                    {"x2", "n", Role::in_place},
                    {"y1", "n", Role::input},
                    {"y2", "n", Role::input}};
  problem.mini = {{157}};
  problem.standard = {{4096}};
  problem.large = {{16384}};
}
