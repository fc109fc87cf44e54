// Right, but each doubling of the gap is a pass over the whole array.
#include "scan.h"

__global__ static void add_earlier(int n, int gap, const real* from, real* to) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) to[i] = from[i] + (i >= gap ? from[i - gap] : 0);
}

RUNG(Scan p) {
  const real* from = p.x;
  for (int gap = 1; gap < p.n || from != p.y; gap = gap < p.n ? 2 * gap : gap) {
    real* const to = from == p.y ? p.room : p.y;
    add_earlier<<<ceil_div(p.n, 256), 256>>>(p.n, gap, from, to);
    from = to;
  }
}
