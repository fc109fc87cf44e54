#pragma once

#include <stdexcept>

#include "harness/cli/catalog.h"

inline const Problem& find_problem(const char* folder) {
  for (const Ladder& ladder : all_ladders()) {
    if (ladder.folder == folder) return ladder.problem;
  }
  throw std::runtime_error(std::string("the grader was built without ") + folder);
}
