// One pass over A: each value, once in a register, serves both products. That halves the bytes.
#include "bicg.h"
#include "blocks/both_products.h"

PREPARED_RUNG(Bicg p, Setup& setup) {
  return both_products(setup, Matrix{p.A, p.nx, p.ny}, p.p, Destination{p.q}, p.r, Destination{p.s});
}
