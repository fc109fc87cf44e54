#include "harness/problem.h"

#include "2mm.h"
#include "harness/cpu_loops.h"

template <class T>
static TwoMmOf<T> arguments(const Arrays<T>& a) {
  return {a("ni"), a("nj"), a("nk"), a("nl"), alpha, beta, a["A"], a["B"], a["C"], a["D"], a["AB"]};
}

template <class T>
static void plain_loops(TwoMmOf<T> p) {
  multiply(p.ni, p.nj, p.nk, p.A, p.B, p.AB);
  multiply(p.ni, p.nl, p.nj, p.AB, p.C, p.D, p.alpha, p.beta);
}

static double operations(TwoMm p) { return 2.0 * p.ni * p.nj * p.nk + 2.0 * p.ni * p.nl * p.nj; }

PROBLEM(problem) {
  problem.name = "2MM";
  problem.summary = "D = alpha (A B) C + beta D";
  problem.dimensions = {{"ni", 1, most_grid_rows}, {"nj"}, {"nk"}, {"nl"}};
  problem.arrays = {{"A", "ni nk", Role::input},
                    {"B", "nk nj", Role::input},
                    {"C", "nj nl", Role::input},
                    {"D", "ni nl", Role::in_place},
                    {"AB", "ni nj", Role::temporary}};
  problem.mini = {{71, 93, 45, 59}};
  problem.standard = {{1024, 1024, 1024, 1024}};
  problem.large = {{4096, 4096, 4096, 4096}};
}
