// Swapped buffers. Nothing is copied back: the next step reads where this one wrote. That halves the
// launches, and the grid crosses the memory bus twice a step.
#include "one_step.h"

RUNG(Jacobi2d p) { launch_steps(p, nullptr); }
