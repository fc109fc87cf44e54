// Takes y to start as zeros.
#include "atax.h"

__global__ static void one_thread(Atax p) {
  for (int i = 0; i < p.nx; ++i) {
    real sum = 0;
    for (int j = 0; j < p.ny; ++j) sum += p.A[i * p.ny + j] * p.x[j];
    for (int j = 0; j < p.ny; ++j) p.y[j] += p.A[i * p.ny + j] * sum;
  }
}

RUNG(Atax p) { one_thread<<<1, 1>>>(p); }
