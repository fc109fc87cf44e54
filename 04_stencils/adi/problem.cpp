#include "harness/problem.h"

#include <algorithm>

#include "adi.h"
#include "harness/cpu_loops.h"

template <class T>
static AdiOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), a("steps"), a["X"], a["A"], a["B"]};
}

// Sweeps `lines` neighbouring lines together. `along` leads to a line's next element, and `back` from b[i] to
// b[d].
template <class T>
static void sweep(AdiOf<T> p, int start, int lines, int along, int back) {
  const auto at_element = [&](int i, auto update) {
    for (int line = 0; line < lines; ++line) update(start + line + i * along);
  };
  for (int i = 1; i < p.n; ++i) {
    at_element(i, [&](int at) {
      p.X[at] -= p.X[at - along] * p.A[at] / p.B[at - along];
      p.B[at] -= p.A[at] * p.A[at] / p.B[at - along];
    });
  }
  at_element(p.n - 1, [&](int at) { p.X[at] /= p.B[at]; });
  for (int i = p.n - 2; i >= 1; --i) {
    at_element(i, [&](int at) { p.X[at] = (p.X[at] - p.X[at - along] * p.A[at - along]) / p.B[at - back]; });
  }
}

template <class T>
static void plain_loops(AdiOf<T> p) {
  constexpr int strip = 64;  // columns that go down together, to use whole cache lines
  for (int t = 0; t < p.steps; ++t) {
#pragma omp parallel for if (p.n * p.n > worth_threads)
    for (int i = 0; i < p.n; ++i) sweep(p, i * p.n, 1, 1, 1);
#pragma omp parallel for if (p.n * p.n > worth_threads)
    for (int j = 0; j < p.n; j += strip) sweep(p, j, std::min(strip, p.n - j), p.n, 0);
  }
}

static double operations(Adi p) { return 18.0 * p.n * p.n * p.steps; }

PROBLEM(problem) {
  problem.name = "ADI";
  problem.summary = "recurrences along every row, then every column";
  problem.dimensions = {{"n"}};
  problem.arrays = {
      {"X", "n n", Role::in_place}, {"A", "n n", Role::input}, {"B", "n n", Role::in_place, 6, 9}};
  problem.mini = {{141}, 2};
  problem.standard = {{1024}, 1};
  problem.large = {{8192}, 1};
  problem.awkward = {{{353}, 2}};  // one past the longest tile
}
