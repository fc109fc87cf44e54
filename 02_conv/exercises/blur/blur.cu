// Blur A into B: first right, then reading each cell of A about once.
// The goals and hints are in ../README.md.
#include "blur.h"

__global__ static void blur(Blur p) {
  // Add up the 25 weighted cells around this thread's. Mind the edges.
}

RUNG(Blur p) {
  todo();  // delete this line to start
  const dim3 block(32, 8);
  blur<<<grid_covering(p.columns, p.rows, block), block>>>(p);
}
