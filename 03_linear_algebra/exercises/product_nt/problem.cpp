#include "harness/problem.h"

#include "harness/cpu_loops.h"
#include "product_nt.h"

template <class T>
static ProductNtOf<T> arguments(const Arrays<T>& a) {
  return {a("ni"), a("nj"), a("nk"), a["A"], a["B"], a["C"]};
}

template <class T>
static void plain_loops(ProductNtOf<T> p) {
  multiply(p.ni, p.nj, p.nk, p.A, transposed(p.nj, p.nk, p.B).data(), p.C);
}

static double operations(ProductNt p) { return 2.0 * p.ni * p.nj * p.nk; }

PROBLEM(problem) {
  problem.name = "PRODUCT_NT";
  problem.summary = "C = A B'";
  problem.dimensions = {{"ni", 1, most_grid_rows}, {"nj"}, {"nk"}};
  problem.arrays = {{"A", "ni nk", Role::input}, {"B", "nj nk", Role::input}, {"C", "ni nj", Role::output}};
  problem.mini = {{71, 93, 45}};
  problem.standard = {{2048, 2048, 512}};
  problem.large = {{4096, 4096, 4096}};
}
