#include "harness/problem.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "harness/cpu_loops.h"
#include "lu.h"

// The arithmetic is the textbook's. Taking this many steps on a row while it is in the cache only saves
// traffic.
constexpr int panel = 16;

template <class T>
static LuOf<T> arguments(const Arrays<T>& a) {
  return {a("n"), a["A"]};
}

// Subtracts from row i its multiples of the finished rows first..end-1, in that order.
template <class T>
static void eliminate(LuOf<T> p, int i, int first, int end) {
  T* const row = &p.A[i * p.n];
  T factors[panel] = {};
  for (int k = first; k < end; ++k) {
    factors[k - first] = -row[k];
    for (int j = k + 1; j < end; ++j) row[j] -= row[k] * p.A[k * p.n + j];
  }
  add_multiples(row + end, p.n - end, factors, &p.A[first * p.n + end], p.n, end - first);
}

// A singular matrix seldom leaves exactly 0, but rather the rounding errors of what was subtracted from the
// pivot.
template <class T>
static bool has_zero_pivot(LuOf<T> p, int k) {
  T subtracted = 0;
  for (int j = 0; j < k; ++j) subtracted += std::abs(p.A[k * p.n + j] * p.A[j * p.n + k]);
  return std::abs(p.A[k * p.n + k]) <= 8 * std::numeric_limits<real>::epsilon() * subtracted &&
         std::isfinite(subtracted);
}

template <class T>
static void plain_loops(LuOf<T> p) {
  for (int first = 0; first < p.n; first += panel) {
    const int end = std::min(p.n, first + panel);
    for (int k = first; k < end; ++k) {
      eliminate(p, k, first, k);
      if (has_zero_pivot(p, k))
        refuse_data("A has a zero pivot in row", k, "(to within rounding), and LU does not exchange rows");
      const T pivot = p.A[k * p.n + k];
      for (int j = k + 1; j < p.n; ++j) p.A[k * p.n + j] /= pivot;
    }
#pragma omp parallel for if ((p.n - end) * (p.n - end) > worth_threads)
    for (int i = end; i < p.n; ++i) eliminate(p, i, first, end);
  }
}

static double operations(Lu p) { return 2.0 / 3 * p.n * p.n * p.n; }

PROBLEM(problem) {
  problem.name = "LU";
  problem.summary = "A = L U in place, without pivoting";
  problem.dimensions = {{"n"}};
  Array matrix{"A", "n n", Role::in_place};
  matrix.diagonal = 2;  // stable without pivoting, yet the updates still matter
  matrix.judged_apart = [](int i, int j, int, int) { return j > i; };  // U is smaller than L by a pivot
  problem.arrays = {matrix};
  problem.mini = {{101}};
  problem.standard = {{2048}};
  problem.large = {{8192}};
  problem.awkward = {{{581}}};  // several wide panels, on a GPU as small as the emulator's
}
