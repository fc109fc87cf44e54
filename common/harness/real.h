// The working precision of every array and kernel: float, or double after `make PRECISION=double`.
#pragma once

#ifndef BUILD_REAL
#define BUILD_REAL float
#endif

using real = BUILD_REAL;
