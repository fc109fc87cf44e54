#include "harness/problem.h"

#include "fdtd2d.h"
#include "harness/cpu_loops.h"

template <class T>
static Fdtd2dOf<T> arguments(const Arrays<T>& a) {
  return {a("nx"), a("ny"), a("steps"), a["ex"], a["ey"], a["hz"], a["fict"]};
}

template <class T>
static void plain_loops(Fdtd2dOf<T> p) {
  const int nx = p.nx, ny = p.ny;
  for (int t = 0; t < p.steps; ++t) {
    for (int j = 0; j < ny; ++j) p.ey[j] = p.fict[t];
#pragma omp parallel for if (nx * ny > worth_threads)
    for (int i = 0; i < nx; ++i) {
      const int row = i * ny;
      if (i > 0) {
        for (int at = row; at < row + ny; ++at) p.ey[at] -= e_rate * (p.hz[at] - p.hz[at - ny]);
      }
      for (int at = row + 1; at < row + ny; ++at) p.ex[at] -= e_rate * (p.hz[at] - p.hz[at - 1]);
    }
#pragma omp parallel for if (nx * ny > worth_threads)
    for (int i = 0; i < nx - 1; ++i) {
      for (int at = i * ny; at < i * ny + ny - 1; ++at) {
        p.hz[at] -= h_rate * (p.ex[at + 1] - p.ex[at] + p.ey[at + ny] - p.ey[at]);
      }
    }
  }
}

static double operations(Fdtd2d p) { return 11.0 * p.nx * p.ny * p.steps; }

PROBLEM(problem) {
  problem.name = "FDTD-2D";
  problem.summary = "steps of an electromagnetic field";
  problem.dimensions = {{"nx", 1, most_grid_rows}, {"ny"}};
  // hz never changes in the last row and column, so the electric field there grows with every step.
  Array ex{"ex", "nx ny", Role::in_place};
  ex.judged_apart = [](int i, int, int rows, int) { return i == rows - 1; };
  Array ey{"ey", "nx ny", Role::in_place};
  ey.judged_apart = [](int, int j, int, int columns) { return j == columns - 1; };
  problem.arrays = {ex, ey, {"hz", "nx ny", Role::in_place}, {"fict", "steps", Role::input}};
  problem.mini = {{451, 253}, 11};  // wide enough for rung 5's strips
  problem.standard = {{2048, 2048}, 500};
  problem.large = {{8192, 8192}, 100};
  // Inner tiles, aligned and not; tall tiles over several passes; flat ones; a pass in place.
  problem.awkward = {{{150, 260}, 27}, {{131, 299}, 20}, {{700, 37}, 90}, {{9, 2100}, 12}, {{403, 601}, 2}};
}
