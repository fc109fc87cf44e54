// The three products on the best tensor cores that this GPU has. Each of these kernels fills the SMs by
// itself, so a second stream no longer pays.
#include "3mm.h"
#include "blocks/product/product.h"

NEEDS(sm_80, float);

PREPARED_RUNG(ThreeMm p, Setup& setup) {
  const Product left = dense_product(p.ni, p.nj, p.nk, p.A, p.B, p.AB);
  const Product right = dense_product(p.nj, p.nl, p.nm, p.C, p.D, p.CD);
  const Product last = dense_product(p.ni, p.nl, p.nj, p.AB, p.CD, p.G);
  const Multiplier multiplier(setup, Engine::hopper, {left, right, last});
  return [=] {
    multiplier.multiply(left);
    multiplier.multiply(right);
    multiplier.multiply(last);
  };
}
