// cuBLAS's symmetric product, mirrored into all of C.
#include "blocks/cublas_symmetric.h"
#include "syrk.h"

NEEDS(cublas);

PREPARED_RUNG(Syrk p, Setup& setup) {
  const BlasSymmetric symmetric(setup, Blas(setup), p.ni);
  return [=] { symmetric.multiply(plain, p.nj, p.A, p.C, p.alpha, p.beta); };
}
