#pragma once

#include "harness/rung.h"

// The 128-byte swizzle of TMA and wgmma, which suits ldmatrix too: where a 16-byte piece of a 128-byte line
// is kept, counted in pieces. Without it, the same piece of every line would fall in the same four banks.
__device__ __forceinline__ int swizzled(int line, int piece) { return line * 8 + (piece ^ (line % 8)); }
