// One load, store or atomic of one thread.
#pragma once

#include <cstddef>

#include "emulator/explain/places.h"

namespace explain {

enum class Action : uint8_t { load, store, atomic };
enum class Space : uint8_t { none, global, shared };

struct Access {
  const void* address;
  size_t bytes;
  const char* array;  // its name, or ""
  Place place;
  Action action;
  Space space;
  bool aligned = true;  // false for a struct that is larger than its alignment
};

}  // namespace explain
