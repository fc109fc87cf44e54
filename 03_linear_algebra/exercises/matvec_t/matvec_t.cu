// Multiply x by the transpose of a tall A: first right, then with the whole GPU busy.
// The goals and hints are in ../README.md.
#include "matvec_t.h"

__global__ static void column_sums(MatvecT p) {
  // Go down this thread's column.
}

RUNG(MatvecT p) {
  todo();  // delete this line to start
  const int threads = 256;
  column_sums<<<ceil_div(p.columns, threads), threads>>>(p);
}
