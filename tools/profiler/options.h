// The part of nvprof's command line that this stand-in takes.
#pragma once

#include <string>
#include <vector>

struct Options {
  bool help = false;
  bool csv = false;
  bool gpu_trace = false;
  bool gpu_summary = false;
  bool api_summary = false;
  std::string time_unit;  // empty: whichever suits
  std::string log_file;
  std::vector<std::string> command;
};

extern const char* const usage;

// Throws std::invalid_argument, with a message for the user.
Options parse_options(int argc, char** argv);
