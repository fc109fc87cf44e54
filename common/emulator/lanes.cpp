#include "emulator/lanes.h"

namespace emulator {
namespace {

template <class Predicate>
unsigned lanes_where(unsigned lanes, Predicate predicate) {
  unsigned found = 0;
  for (; lanes != 0; lanes &= lanes - 1) {
    if (predicate(lowest_lane(lanes))) found |= lanes & -lanes;
  }
  return found;
}

}  // namespace

unsigned shuffle_source(WarpCall kind, unsigned lane, int operand, int width) {
  const unsigned first = lane & -width;
  const unsigned last = first + width - 1;
  const unsigned step = operand & (warpSize - 1);
  switch (kind) {
    case WarpCall::shuffle_up: return lane >= first + step ? lane - step : lane;
    case WarpCall::shuffle_down: return lane + step <= last ? lane + step : lane;
    case WarpCall::shuffle_xor: return (lane ^ step) <= last ? lane ^ step : lane;
    default: return first + (step & (width - 1));
  }
}

void Warp::complete_calls(unsigned warp_number) {
  for (unsigned unseen = calling; unseen != 0;) {
    const Call& first = calls[lowest_lane(unseen)];
    const unsigned group = lanes_where(unseen, [&](unsigned lane) {
      return calls[lane].kind == first.kind && calls[lane].mask == first.mask;
    });
    unseen &= ~group;
    if (first.kind != WarpCall::active && group != (first.mask & ~exited)) continue;

    const unsigned votes = first.kind == WarpCall::ballot
                               ? lanes_where(group, [&](unsigned lane) { return calls[lane].value; })
                               : 0;
    for (unsigned lanes = group; lanes != 0; lanes &= lanes - 1) {
      Call& call = calls[lowest_lane(lanes)];
      if (call.kind >= WarpCall::shuffle) {
        // The value of a lane that takes no part is undefined on a GPU. Here it is NaN.
        call.result = (group >> call.source & 1) != 0 ? calls[call.source].value : ~uint64_t{0};
      } else if (call.kind == WarpCall::match || call.kind == WarpCall::active) {
        call.result = lanes_where(group, [&](unsigned lane) { return calls[lane].value == call.value; });
      } else {
        call.result = votes;
      }
    }
    calling &= ~group;
    ready |= group;
    if (first.kind == WarpCall::sync && observer != nullptr) observer->warp_synchronised(warp_number, group);
  }
}

}  // namespace emulator
