// How every rung, and the library, is timed.
#pragma once

#include "harness/result.h"
#include "harness/rung.h"

// One run between two events. Throws if a launch was refused or a kernel faulted.
double time_once(const Job& job);

// The median of runs with a cold cache. `reset` undoes the run before; it is not timed.
Timing time_repeatedly(const Job& job, const Job& reset);
