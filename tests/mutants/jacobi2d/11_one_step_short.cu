// Leaves out the last step.
#include "mutant.h"

RUNG(Jacobi2d p) { launch<Naive>(p, p.steps - 1); }
