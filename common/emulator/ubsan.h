// What the checks of -fsanitize=undefined pass to their handlers, as the compiler lays it out.
#pragma once

#include <cstdint>

namespace emulator::ubsan {

struct Type {
  uint16_t kind, info;
  char name[1];  // in quotes, and as long as it needs to be
};

struct Location {
  const char* file;
  uint32_t line, column;
};

struct TypeMismatch {
  Location location;
  const Type* type;
  uint8_t log_alignment;
};

struct OutOfBounds {
  Location location;
  const Type* array;
};

}  // namespace emulator::ubsan
