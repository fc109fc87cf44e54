// Right: both sums run backwards.
#include "atax.h"

__global__ static void one_thread(Atax p) {
  for (int j = 0; j < p.ny; ++j) p.y[j] = 0;
  for (int i = p.nx - 1; i >= 0; --i) {
    real sum = 0;
    for (int j = p.ny - 1; j >= 0; --j) sum += p.A[i * p.ny + j] * p.x[j];
    for (int j = 0; j < p.ny; ++j) p.y[j] += p.A[i * p.ny + j] * sum;
  }
}

RUNG(Atax p) { one_thread<<<1, 1>>>(p); }
