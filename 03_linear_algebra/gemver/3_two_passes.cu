// Fusion: the update of A and the sums for x share a pass. A is read twice and written once.
#include "two_passes.h"

PREPARED_RUNG(Gemver p, Setup& setup) { return two_passes(p, setup); }
