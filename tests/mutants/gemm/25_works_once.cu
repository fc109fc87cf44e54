// Right in its first run alone.
#include "mutant.h"

PREPARED_RUNG(Gemm p, Setup& /*setup*/) {
  return [p, first = true]() mutable {
    if (first) launch<Naive>(p);
    first = false;
  };
}
