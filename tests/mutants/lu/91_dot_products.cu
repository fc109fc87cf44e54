// Right: sums all of an element's updates backwards, subtracts them at once, and multiplies by a reciprocal.
#include "lu.h"

__global__ static void one_thread(Lu p) {
  for (int i = 0; i < p.n; ++i) {
    for (int j = 0; j < p.n; ++j) {
      real sum = 0;
      for (int k = min(i, j) - 1; k >= 0; --k) sum += p.A[i * p.n + k] * p.A[k * p.n + j];
      p.A[i * p.n + j] = (p.A[i * p.n + j] - sum) * (j > i ? 1 / p.A[i * p.n + i] : 1);
    }
  }
}

RUNG(Lu p) { one_thread<<<1, 1>>>(p); }
