// LU in wide panels, each finished by one launch of the dataflow kernel.
#pragma once

#include <cmath>

#include "blocks/tiles/dataflow.h"
#include "updates.h"

class WidePanels {
 public:
  // While the GPU has no more than about 8 tiles for each SM, the updates keep up with the pivots, and one
  // launch does it all. On an H100 that is 2048 columns.
  WidePanels(Lu p, Setup& setup)
      : p_(p),
        last_width_(static_cast<int>(std::sqrt(2.0 * device_attribute(cudaDevAttrMultiProcessorCount))) *
                    128),
        width_(ceil_div(last_width_, 4 * 128) * 128),
        tiles_(setup, {extent_of(from(0)), {min(p.n, last_width_), min(p.n, last_width_)}}) {}

  // The panel that starts there.
  Range from(int first) const { return {first, p_.n - first <= last_width_ ? p_.n : first + width_}; }

  // What a panel's steps do to all that comes after it.
  Product update_after(Range panel) const {
    return update_of(p_, {panel.end, p_.n}, {panel.end, p_.n}, panel);
  }

  Multiplier multiplier(Setup& setup, Engine engine, int spare_sms = 0) const {
    if (from(0).end == p_.n) return {setup, engine, {}};
    return {setup, engine, {update_after(from(0))}, spare_sms};
  }

  void wipe(Range panel, cudaStream_t stream) const { tiles_.wipe(extent_of(panel), stream); }

  void factor(Range panel, cudaStream_t stream) const {
    tiles_.run({extent_of(panel), &p_.A[panel.first * p_.n + panel.first], p_.n, p_.n - panel.first}, stream);
  }

  // Panel, update, panel, update.
  void factor_in_turn(const Multiplier& multiplier, cudaStream_t stream) const {
    for (Range panel = from(0); panel.size() > 0; panel = from(panel.end)) {
      wipe(panel, stream);
      factor(panel, stream);
      if (panel.end < p_.n) multiplier.multiply(update_after(panel), stream);
    }
  }

 private:
  Extent extent_of(Range panel) const { return {p_.n - panel.first, panel.size()}; }

  Lu p_;
  int last_width_, width_;
  Dataflow<Kind::lu, real> tiles_;
};
