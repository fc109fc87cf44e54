// All pairwise distances: first right, then as fast as D can be written.
// The goals and hints are in ../README.md.
#include "distances.h"

__global__ static void distances(Distances p) {
  // One element of D.
}

RUNG(Distances p) {
  todo();  // delete this line to start
  const dim3 block(32, 8);
  distances<<<grid_covering(p.n, p.n, block), block>>>(p);
}
