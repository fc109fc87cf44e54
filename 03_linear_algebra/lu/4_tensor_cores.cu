// Tensor cores for the updates between wide panels, which are nine tenths of a large matrix's arithmetic. A
// matrix that is only one panel gains nothing.
#include "wide_panels.h"

NEEDS(sm_80, float);

PREPARED_RUNG(Lu p, Setup& setup) {
  const WidePanels panels(p, setup);
  const Multiplier multiplier = panels.multiplier(setup, Engine::hopper);
  return setup.graph([&](cudaStream_t stream) { panels.factor_in_turn(multiplier, stream); });
}
