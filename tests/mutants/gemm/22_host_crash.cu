// Reads through a null pointer in host code.
#include "mutant.h"

RUNG(Gemm p) {
  const real* volatile nowhere = nullptr;
  p.alpha = *nowhere;
  launch<Naive>(p);
}
