#include "harness/problem.h"

#include "bicg.h"
#include "harness/cpu_loops.h"

template <class T>
static BicgOf<T> arguments(const Arrays<T>& a) {
  return {a("nx"), a("ny"), a["A"], a["p"], a["r"], a["q"], a["s"]};
}

template <class T>
static void plain_loops(BicgOf<T> p) {
  multiply_vector(p.nx, p.ny, p.A, p.p, p.q);
  multiply_vector_transposed(p.nx, p.ny, p.A, p.r, p.s);
}

static double operations(Bicg p) { return 4.0 * p.nx * p.ny; }

PROBLEM(problem) {
  problem.name = "BICG";
  problem.summary = "q = A p; s = A' r";
  problem.dimensions = {{"nx"}, {"ny"}};
  problem.arrays = {{"A", "nx ny", Role::input},
                    {"p", "ny", Role::input},
                    {"r", "nx", Role::input},
                    {"q", "nx", Role::output},
                    {"s", "ny", Role::output}};
  problem.mini = {{131, 197}};
  problem.standard = {{4096, 4096}};
  problem.large = {{16384, 16384}};
  problem.awkward = {{{75, 1028}}, {{75, 1027}}};  // wide strips, with and without 16-byte loads
}
