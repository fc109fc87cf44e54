#include "harness/problem.h"

#include "3mm.h"
#include "harness/cpu_loops.h"

template <class T>
static ThreeMmOf<T> arguments(const Arrays<T>& a) {
  return {a("ni"), a("nj"), a("nk"), a("nl"), a("nm"), a["A"],
          a["B"],  a["C"],  a["D"],  a["G"],  a["AB"], a["CD"]};
}

template <class T>
static void plain_loops(ThreeMmOf<T> p) {
  multiply(p.ni, p.nj, p.nk, p.A, p.B, p.AB);
  multiply(p.nj, p.nl, p.nm, p.C, p.D, p.CD);
  multiply(p.ni, p.nl, p.nj, p.AB, p.CD, p.G);
}

static double operations(ThreeMm p) {
  return 2.0 * p.nj * (1.0 * p.ni * p.nk + 1.0 * p.nl * p.nm + 1.0 * p.ni * p.nl);
}

PROBLEM(problem) {
  problem.name = "3MM";
  problem.summary = "G = (A B)(C D)";
  problem.dimensions = {{"ni", 1, most_grid_rows}, {"nj", 1, most_grid_rows}, {"nk"}, {"nl"}, {"nm"}};
  problem.arrays = {{"A", "ni nk", Role::input},     {"B", "nk nj", Role::input},
                    {"C", "nj nm", Role::input},     {"D", "nm nl", Role::input},
                    {"G", "ni nl", Role::output},    {"AB", "ni nj", Role::temporary},
                    {"CD", "nj nl", Role::temporary}};
  problem.mini = {{71, 93, 45, 59, 37}};
  problem.standard = {{512, 512, 512, 512, 512}};
  problem.large = {{4096, 4096, 4096, 4096, 4096}};
}
