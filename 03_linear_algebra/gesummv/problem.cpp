#include "harness/problem.h"

#include "gesummv.h"
#include "harness/cpu_loops.h"

template <class T>
static GesummvOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), alpha, beta, a["A"], a["B"], a["x"], a["y"]};
}

template <class T>
static void plain_loops(GesummvOf<T> p) {
  multiply_vector(p.n, p.n, p.A, p.x, p.y, p.alpha);
  multiply_vector(p.n, p.n, p.B, p.x, p.y, p.beta, T{1});
}

static double operations(Gesummv p) { return 4.0 * p.n * p.n; }

PROBLEM(problem) {
  problem.name = "GESUMMV";
  problem.summary = "y = alpha A x + beta B x";
  problem.dimensions = {{"n"}};
  problem.arrays = {{"A", "n n", Role::input},
                    {"B", "n n", Role::input},
                    {"x", "n", Role::input},
                    {"y", "n", Role::output}};
  problem.mini = {{157}};
  problem.standard = {{4096}};
  problem.large = {{16384}};
}
