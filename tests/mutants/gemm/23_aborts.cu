// Ends as an assertion does.
#include <cstdlib>

#include "mutant.h"

RUNG(Gemm /*p*/) { std::abort(); }
