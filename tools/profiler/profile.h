// The collector's files, read and put in order.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "record.h"

// All that happened under one NVTX name.
struct Range {
  std::string name;
  std::vector<Record> visits;
  std::vector<Record> gpu_work;  // that was launched during a visit, whenever it ran
};

struct Profile {
  std::vector<Record> gpu_work;  // by start time
  std::vector<Record> calls;
  std::vector<Range> ranges;  // by first visit
  std::set<std::string> warnings;
};

// By process id. A process that replaced itself with exec has several files, and one profile.
std::map<uint32_t, Profile> read_profiles(const std::string& folder);
