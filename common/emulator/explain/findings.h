// The faults that were found. Each is kept once, with the threads that showed it first.
#pragma once

#include <map>

#include "emulator/explain/access.h"
#include "emulator/runtime.h"

namespace explain {

enum class Flaw { out_of_bounds, race, unwritten };

inline const char* name_of(Flaw flaw) {
  constexpr const char* names[] = {"out of bounds", "race", "uninitialised read"};
  return names[static_cast<int>(flaw)];
}

// Such as "thread (3,1,0) writes". Threads are numbered through the running block, x first.
inline std::string deed_text(unsigned thread, Action action) {
  constexpr const char* verbs[] = {" reads", " writes", " atomically updates"};
  const uint3 index{thread % blockDim.x, thread / blockDim.x % blockDim.y, thread / blockDim.x / blockDim.y};
  return "thread " + emulator::to_text(index) + verbs[static_cast<int>(action)];
}

struct Finding {
  std::string headline;
  std::string earlier_deed;  // only of a race
  std::string deed;
};

struct FindingKey {
  Flaw flaw;
  Place earlier_place, place;
  bool operator<(const FindingKey& other) const {
    return std::tie(flaw, earlier_place, place) < std::tie(other.flaw, other.earlier_place, other.place);
  }
};

using Findings = std::map<FindingKey, Finding>;

}  // namespace explain
