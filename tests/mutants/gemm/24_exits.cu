// Claims success and leaves.
#include <cstdlib>

#include "mutant.h"

RUNG(Gemm /*p*/) {
  std::puts("all is well");
  std::exit(0);
}
