#include "harness/problem.h"

#include "harness/cpu_loops.h"
#include "transpose.h"

template <class T>
static TransposeOf<T> arguments(const Arrays<T>& a) {
  return {a("rows"), a("columns"), a["A"], a["B"]};
}

template <class T>
static void plain_loops(TransposeOf<T> p) {
  transpose(p.rows, p.columns, p.A, p.B);
}

static double operations(Transpose) { return 0; }

PROBLEM(problem) {
  problem.name = "TRANSPOSE";
  problem.summary = "B = the transpose of A";
  problem.dimensions = {{"rows", 1, most_grid_rows}, {"columns"}};
  problem.arrays = {{"A", "rows columns", Role::input}, {"B", "columns rows", Role::output}};
  problem.mini = {{67, 141}};
  problem.standard = {{4096, 8192}};
  problem.large = {{16384, 16384}};
}
