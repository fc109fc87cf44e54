// Asks for 2048 threads in a block.
#include "mutant.h"

RUNG(Gemm p) { launch<Naive>(p, dim3(64, 32)); }
