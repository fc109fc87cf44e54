// One panel where double precision is quick and more precise than the data; otherwise narrow panels, as in
// rung 2.
#include "cholesky_qr.h"
#include "device/tuning.h"
#include "gram.h"
#include "gramschmidt.h"

constexpr int narrow_panel = 128;  // the product's tile

// From sm_90 on, a small solve runs beside the factorization, so that their two chains overlap. It has only
// the ordinary cores there, so a large one would fall behind.
static bool solve_keeps_up(int rows, int columns) {
  const int sms = device_attribute(cudaDevAttrMultiProcessorCount);
  return BUILD_ARCH >= 90 && 1.0 * rows * columns <= tuned("gramschmidt.overlap_cells_per_sm") * sms;
}

static Job in_one_panel(GramSchmidt p, Setup& setup, bool try_integers) {
  const Submatrix<const real> a{p.A, p.nj, p.ni, p.nj};
  const Submatrix<real> q{p.Q, p.nj, p.ni, p.nj}, r{p.R, p.nj, p.nj, p.nj};
  const Multiplier multiplier(setup, Cores::tensor, {largest_projection(q, r)});
  const Gram gram(setup, p.ni, p.nj, try_integers);
  const CholeskyQr cholesky_qr(setup, p.ni, p.nj, solve_keeps_up(p.ni, p.nj));
  return setup.graph(
      [&](cudaStream_t stream) { cholesky_qr.factor(a, gram.compute(a, stream), q, r, multiplier, stream); });
}

// R[own][later] = Q[:, own]' Q[:, later]
static Product shares(GramSchmidt p, Range own, Range later) {
  const Operand directions = columns_of(&p.Q[own.first], p.nj), rest = columns_of(&p.Q[later.first], p.nj);
  return {own.size(), later.size(), p.ni, directions, rest, &p.R[own.first * p.nj + later.first], p.nj};
}

// Each panel takes two passes, and its R is the product of theirs.
static Job in_narrow_panels(GramSchmidt p, Setup& setup) {
  const int width = min(narrow_panel, p.nj);
  const Submatrix<real> q{p.Q, p.nj, p.ni, p.nj}, r{p.R, p.nj, p.nj, p.nj};
  const Multiplier multiplier(setup, Cores::tensor,
                              {shares(p, {0, width}, {0, p.nj}), projection(q, r, {0, p.nj}, {0, width})});
  const Gram gram(setup, p.ni, width);
  const CholeskyQr cholesky_qr(setup, p.ni, width, solve_keeps_up(p.ni, width));
  real *const r1 = setup.scratch<real>(width * width), *const r2 = setup.scratch<real>(width * width);

  return setup.graph([&](cudaStream_t stream) {
    CUDA_CHECK(cudaMemcpyAsync(p.Q, p.A, sizeof(real) * p.ni * p.nj, cudaMemcpyDeviceToDevice, stream));
    CUDA_CHECK(cudaMemsetAsync(p.R, 0, sizeof(real) * p.nj * p.nj, stream));
    for (int first = 0; first < p.nj; first += width) {
      const Range own{first, min(first + width, p.nj)}, later{own.end, p.nj};
      const int n = own.size();
      const Submatrix<real> panel = q.columns_in(own);
      for (real* const pass : {r1, r2}) {
        cholesky_qr.factor(panel.read_only(), gram.compute(panel.read_only(), stream), panel, {pass, n, n, n},
                           multiplier, stream);
      }
      multiplier.multiply({n, n, n, rows_of(r2, n), columns_of(r1, n), &r.at(first, first), p.nj}, stream);
      if (later.size() == 0) break;
      multiplier.multiply(shares(p, own, later), stream);
      multiplier.multiply(projection(q, r, later, own), stream);
    }
  });
}

PREPARED_RUNG(GramSchmidt p, Setup& setup) {
  // One panel moves half of the arithmetic into double precision, which most GPUs do 32 or 64 times as slowly
  // as single. On those it pays only up to the width at which two passes over narrow panels do as much of it.
  const bool quick_doubles = device_attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio) <= 4;
  const bool pays = quick_doubles || p.nj <= 3 * narrow_panel;

  std::vector<Variant> offered{{"gramschmidt.narrow_panels", [] { return 1; }}};
  if (sizeof(real) == 4) offered.push_back({"gramschmidt.one_panel", [=] { return pays ? 0.5 : 2; }});
  // Turning A into integers takes two passes over it, which only a wide Gram matrix makes up for.
  const bool wide = p.nj >= tuned("gramschmidt.integers_from_columns");
  if (IntegerGram::runs_here()) offered.push_back({"gramschmidt.integer_gram", [=] { return wide ? 0 : 2; }});
  const size_t chosen = choose_variant(offered);
  return chosen == 0 ? in_narrow_panels(p, setup) : in_one_panel(p, setup, chosen == 2);
}
