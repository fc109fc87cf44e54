// The working precision of every array and kernel: float, or double after `make PRECISION=double`.
#pragma once

#include <type_traits>

#ifndef BUILD_REAL
#define BUILD_REAL float
#endif

using real = BUILD_REAL;

// The precision of the reference that rungs are checked against.
using wide = std::conditional_t<std::is_same_v<real, float>, double, long double>;

inline constexpr const char* real_name = std::is_same_v<real, float> ? "float" : "double";
