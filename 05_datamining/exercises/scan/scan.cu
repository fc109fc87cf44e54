// Running sums: first right, then crossing the memory bus three or four times in all.
// The goals and hints are in ../README.md.
#include "scan.h"

__global__ static void running_sums(Scan p) {
  // You will need several launches: only the end of a launch makes blocks wait for each other.
}

RUNG(Scan p) {
  todo();  // delete this line to start
  const int threads = 256;
  running_sums<<<ceil_div(p.n, threads), threads>>>(p);
}
