// Profiles, laid out as NVIDIA's nvprof did it.
#pragma once

#include "options.h"
#include "profile.h"

void print_report(std::ostream& out, const std::map<uint32_t, Profile>& profiles, const Options& options);
