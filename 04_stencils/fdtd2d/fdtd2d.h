// FDTD-2D: Maxwell's equations on a grid. Each step updates the electric field (ex, ey) from the magnetic
// field hz, then hz from the new electric field. The first row of ey is a source, set to fict[t] in step t.
#pragma once

#include "harness/rung.h"

template <class T>
struct Fdtd2dOf {
  int nx, ny, steps;
  T *ex, *ey, *hz;  // [nx][ny]
  const T* fict;    // [steps]
};

using Fdtd2d = Fdtd2dOf<real>;

constexpr real e_rate = static_cast<real>(0.5);
constexpr real h_rate = static_cast<real>(0.7);

// The same problem with scratch memory for its fields, for rungs that write each step into a second copy.
inline Fdtd2d second_copy(Fdtd2d p, Setup& setup) {
  for (real** field : {&p.ex, &p.ey, &p.hz}) *field = setup.scratch<real>(static_cast<size_t>(p.nx) * p.ny);
  return p;
}
