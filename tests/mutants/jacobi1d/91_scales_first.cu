// Right: scales each cell before adding it.
#include "jacobi1d.h"

__global__ static void one_thread(Jacobi1d p) {
  for (int t = 0; t < p.steps; ++t) {
    for (int i = 1; i < p.n - 1; ++i) p.B[i] = third * p.A[i + 1] + third * p.A[i - 1] + third * p.A[i];
    for (int i = 1; i < p.n - 1; ++i) p.A[i] = p.B[i];
  }
}

RUNG(Jacobi1d p) { one_thread<<<1, 1>>>(p); }
