// Swapped buffers. Nothing is copied back: the next step reads where this one wrote. That halves both the
// launches and the bytes.
#include "one_step.h"

RUNG(Jacobi1d p) { launch_steps(p, nullptr); }
