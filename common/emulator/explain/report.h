// Prints what was seen, by source line, and writes it to the file that CUDA_LADDER_COUNTS names.
#pragma once

#include "emulator/explain/findings.h"
#include "emulator/explain/traffic.h"

namespace explain {

// All that one <<<>>> in the source started.
struct KernelRecord {
  emulator::Launch first_launch;
  uint64_t launches = 0;
  TrafficTable traffic;
  Findings findings;
};

void print_report(const std::string& title, const std::vector<KernelRecord>& kernels, Places& places);

}  // namespace explain
