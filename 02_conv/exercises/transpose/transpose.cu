// Transpose A into B: first right, then with every access coalesced.
// The goals and hints are in ../README.md.
#include "transpose.h"

__global__ static void flip(Transpose p) {
  // Find this thread's row and column of A, and move that element.
}

RUNG(Transpose p) {
  todo();  // delete this line to start
  const dim3 block(32, 8);
  flip<<<grid_covering(p.columns, p.rows, block), block>>>(p);
}
