// A label and its value, in the columns of NVIDIA's deviceQuery.
#pragma once

#include <cstdio>

template <class... Values>
void print_row(const char* label, const char* format, Values... values) {
  std::printf("  %-46s ", label);
  std::printf(format, values...);
  std::puts("");
}

inline const char* yes_or_no(int flag) { return flag != 0 ? "Yes" : "No"; }
