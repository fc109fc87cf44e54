// Swapped buffers, and one launch per step. Each field is read once and written once: six crossings of the
// memory bus a step, where there were ten.
#include "one_step.h"

PREPARED_RUNG(Fdtd2d p, Setup& setup) {
  const Fdtd2d next = second_copy(p, setup);
  return [=] { launch_steps(p, next, nullptr); };
}
