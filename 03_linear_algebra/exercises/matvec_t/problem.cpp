#include "harness/problem.h"

#include "harness/cpu_loops.h"
#include "matvec_t.h"

template <class T>
static MatvecTOf<T> arguments(const Arrays<T>& a) {
  return {a("rows"), a("columns"), a["A"], a["x"], a["y"]};
}

template <class T>
static void plain_loops(MatvecTOf<T> p) {
  multiply_vector_transposed(p.rows, p.columns, p.A, p.x, p.y);
}

static double operations(MatvecT p) { return 2.0 * p.rows * p.columns; }

PROBLEM(problem) {
  problem.name = "MATVEC_T";
  problem.summary = "y = A' x";
  problem.dimensions = {{"rows", 1, most_grid_rows}, {"columns"}};
  problem.arrays = {
      {"A", "rows columns", Role::input}, {"x", "rows", Role::input}, {"y", "columns", Role::output}};
  problem.mini = {{67, 141}};
  problem.standard = {{32768, 1024}};
  problem.large = {{131072, 2048}};
}
