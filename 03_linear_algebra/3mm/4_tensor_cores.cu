// The three products on the best tensor cores that this GPU has. Large ones fill the SMs by themselves. Two
// small ones that are independent start side by side, without the cost of a second stream.
#include "3mm.h"
#include "gemm/product.h"

PREPARED_RUNG(ThreeMm p, Setup& setup) {
  const Product left = dense_product(p.ni, p.nj, p.nk, p.A, p.B, p.AB);
  const Product right = dense_product(p.nj, p.nl, p.nm, p.C, p.D, p.CD);
  const Product last = dense_product(p.ni, p.nl, p.nj, p.AB, p.CD, p.G);
  const Multiplier multiplier(setup, Cores::tensor, {left, right, last});
  return [=] {
    multiplier.multiply_both(left, right);
    multiplier.multiply(last);
  };
}
