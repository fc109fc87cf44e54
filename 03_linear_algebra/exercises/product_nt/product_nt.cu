// Multiply A by the transpose of B: first right, then in shared tiles, then in register tiles.
// The goals and hints are in ../README.md.
#include "product_nt.h"

__global__ static void product(ProductNt p) {
  // One element of C: the dot product of a row of A and a row of B.
}

RUNG(ProductNt p) {
  todo();  // delete this line to start
  const dim3 block(32, 8);
  product<<<grid_covering(p.nj, p.ni, block), block>>>(p);
}
