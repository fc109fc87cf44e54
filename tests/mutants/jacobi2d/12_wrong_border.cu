// Clears the last column.
#include "mutant.h"

struct WrongBorder : Naive {
  __device__ static real border(const real* a, bool last) { return last ? 0 : *a; }
};

RUNG(Jacobi2d p) { launch<WrongBorder>(p, p.steps); }
