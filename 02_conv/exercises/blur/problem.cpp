#include "harness/problem.h"

#include <algorithm>

#include "blur.h"
#include "harness/cpu_loops.h"

template <class T>
static BlurOf<T> arguments(const Arrays<T>& a) {
  return {a("rows"), a("columns"), a["A"], a["B"]};
}

template <class T>
static void plain_loops(BlurOf<T> p) {
#pragma omp parallel for if (p.rows * p.columns > worth_threads)
  for (int i = 0; i < p.rows; ++i) {
    for (int r = std::max(i - 2, 0); r <= std::min(i + 2, p.rows - 1); ++r) {
      for (int dj = -2; dj <= 2; ++dj) {
        const T w = weight(r - i) * weight(dj);
        for (int j = std::max(-dj, 0); j < p.columns - std::max(dj, 0); ++j) {
          p.B[i * p.columns + j] += w * p.A[r * p.columns + j + dj];
        }
      }
    }
  }
}

static double operations(Blur p) { return 50.0 * p.rows * p.columns; }

PROBLEM(problem) {
  problem.name = "BLUR";
  problem.summary = "B = A under a 5x5 blur";
  problem.dimensions = {{"rows", 1, most_grid_rows}, {"columns"}};
  problem.arrays = {{"A", "rows columns", Role::input}, {"B", "rows columns", Role::output}};
  problem.mini = {{67, 141}};
  problem.standard = {{4096, 8192}};
  problem.large = {{16384, 16384}};
}
