#include "options.h"

#include <getopt.h>
#include <unistd.h>

#include <stdexcept>

const char* const usage = R"(Usage: nvprof [OPTION...] PROGRAM [ARGUMENT...]
Runs a CUDA program, then prints where its time went on standard error.
This is cuda-ladder's stand-in for nvprof, not NVIDIA's tool.

  -s, --print-summary              GPU activities and API calls, by name (the default)
      --print-gpu-summary          only the GPU activities
      --print-api-summary          only the API calls
      --print-gpu-trace            every kernel, copy and memset, in order
      --csv                        comma-separated values
  -u, --normalized-time-unit UNIT  s, ms, us or ns for every time
      --log-file FILE              print to FILE; %p in it becomes nvprof's process id
      --unified-memory-profiling off    accepted; page faults are never traced
      --profile-child-processes    accepted; child processes are always traced
  -h, --help
)";

namespace {

constexpr option long_options[] = {
    {"help", no_argument, nullptr, 'h'},
    {"version", no_argument, nullptr, 'h'},
    {"print-summary", no_argument, nullptr, 's'},
    {"print-gpu-summary", no_argument, nullptr, 'G'},
    {"print-api-summary", no_argument, nullptr, 'A'},
    {"print-gpu-trace", no_argument, nullptr, 'T'},
    {"csv", no_argument, nullptr, 'C'},
    {"normalized-time-unit", required_argument, nullptr, 'u'},
    {"log-file", required_argument, nullptr, 'L'},
    {"unified-memory-profiling", required_argument, nullptr, 'U'},
    {"profile-child-processes", no_argument, nullptr, 'P'},
    {"metrics", optional_argument, nullptr, 'm'},
    {"events", optional_argument, nullptr, 'm'},
    {"analysis-metrics", no_argument, nullptr, 'm'},
    {"query-metrics", no_argument, nullptr, 'm'},
    {"query-events", no_argument, nullptr, 'm'},
    {"export-profile", optional_argument, nullptr, 'o'},
    {},
};

void require(bool condition, const std::string& message) {
  if (!condition) throw std::invalid_argument(message);
}

void take_option(Options& options, int option, const std::string& word, std::string value) {
  switch (option) {
    case 'h': options.help = true; break;
    case 's': options.gpu_summary = options.api_summary = true; break;
    case 'G': options.gpu_summary = true; break;
    case 'A': options.api_summary = true; break;
    case 'T': options.gpu_trace = true; break;
    case 'C': options.csv = true; break;
    case 'P': break;
    case 'u':
      require(value == "s" || value == "ms" || value == "us" || value == "ns",
              "the time unit '" + value + "' is none of s, ms, us and ns.");
      options.time_unit = value;
      break;
    case 'L':
      require(!value.empty(), "--log-file needs a file name.");
      for (size_t at = 0; (at = value.find("%p")) != std::string::npos;)
        value.replace(at, 2, std::to_string(getpid()));
      options.log_file = value;
      break;
    case 'U':
      require(value == "off",
              "--unified-memory-profiling can only be 'off', not '" + value + "'. nsys traces page faults.");
      break;
    case 'm':
    case 'e':
      throw std::invalid_argument(
          word +
          " needs the GPU's counters, which ncu reads: try `make ncu`, or `ncu --set full ./run`.\n"
          "With no GPU or no right to its counters, `make explain` counts memory accesses.");
    case 'o':
      throw std::invalid_argument(word +
                                  " writes a file for a timeline viewer, as nsys does: try `make nsys`.");
    case ':': throw std::invalid_argument(word + " needs a value.");
    default: throw std::invalid_argument("this stand-in has no option " + word + ".\n" + usage);
  }
}

}  // namespace

Options parse_options(int argc, char** argv) {
  Options options;
  // The + stops at the program's name: what follows is the program's own business.
  for (int word = 1, option = 0; (option = getopt_long(argc, argv, "+:hsu:meo", long_options, nullptr)) != -1;
       word = optind) {
    take_option(options, option, argv[word], optarg != nullptr ? optarg : "");
  }
  options.command.assign(argv + optind, argv + argc);
  require(options.help || !options.command.empty(), std::string("name a program to profile.\n") + usage);
  if (!options.gpu_trace && !options.gpu_summary && !options.api_summary)
    options.gpu_summary = options.api_summary = true;
  return options;
}
