// Launches nothing.
#include "mutant.h"

RUNG(Gemm /*p*/) {}
