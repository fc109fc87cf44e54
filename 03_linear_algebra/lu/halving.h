// The order of a blocked LU. Steps first..end-1 finish a panel: those rows of U and those columns of L.
#pragma once

#include "blocks/product/product.h"
#include "lu.h"

struct Range {
  int first, end;

  int size() const { return end - first; }
};

// A[rows][columns] -= L[rows][steps] U[steps][columns]
inline Product update_of(Lu p, Range rows, Range columns, Range steps) {
  const Operand l = rows_of(&p.A[rows.first * p.n + steps.first], p.n);
  const Operand u = columns_of(&p.A[steps.first * p.n + columns.first], p.n);
  return {
      rows.size(), columns.size(), steps.size(), l, u, &p.A[rows.first * p.n + columns.first], p.n, -1, 1};
}

// Applies finished steps to the rows and columns of a later panel.
inline void update_panel(Lu p, Range panel, Range steps, const Multiplier& multiplier, cudaStream_t stream) {
  multiplier.multiply(update_of(p, {panel.first, p.n}, panel, steps), stream);
  if (panel.end < p.n) multiplier.multiply(update_of(p, panel, {panel.end, p.n}, steps), stream);
}

// Halves a panel until it is at most `width` wide. Most of the work then lies in a few deep products.
template <class FactorPanel>
void factor_by_halves(Lu p, Range panel, int width, const Multiplier& multiplier, cudaStream_t stream,
                      const FactorPanel& factor_panel) {
  if (panel.size() <= width) return factor_panel(panel);
  const int middle = panel.first + ceil_div(panel.size(), 2 * width) * width;
  factor_by_halves(p, {panel.first, middle}, width, multiplier, stream, factor_panel);
  update_panel(p, {middle, panel.end}, {panel.first, middle}, multiplier, stream);
  factor_by_halves(p, {middle, panel.end}, width, multiplier, stream, factor_panel);
}
