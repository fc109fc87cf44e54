// One warp of the running block: which lanes can run, and the calls that the others wait in.
#pragma once

#include "emulator/runtime.h"

namespace emulator {

inline unsigned lowest_lane(unsigned lanes) { return __builtin_ctz(lanes); }

struct Warp {
  struct Call {
    WarpCall kind;
    unsigned mask;
    uint64_t value;
    unsigned source;  // the lane that a shuffle reads
    uint64_t result;
    const Site* site;
  };

  // One bit for each lane. A lane that is in none of these waits at __syncthreads.
  unsigned ready, calling, exited;
  Call calls[warpSize];

  // Makes ready each group of lanes that is complete, and gives them their results.
  void complete_calls(unsigned warp_number);
};

// The lane whose value `lane` gets from a shuffle.
unsigned shuffle_source(WarpCall kind, unsigned lane, int operand, int width);

}  // namespace emulator
