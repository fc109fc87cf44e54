// The half of nvprof that the user starts: runs the program with the collector in it, then prints the report.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "report.h"

namespace fs = std::filesystem;

namespace {

std::system_error last_error(const std::string& what) { return {errno, std::generic_category(), what}; }

struct TemporaryFolder {
  TemporaryFolder() {
    if (mkdtemp(path.data()) == nullptr) throw last_error("cannot create " + path);
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string path = fs::absolute(fs::temp_directory_path()) / "nvprof-XXXXXX";
};

void inject_collector(const std::string& trace_folder) {
  const fs::path collector = fs::canonical("/proc/self/exe").replace_filename("collector.so");
  if (!fs::exists(collector)) {
    throw std::runtime_error(
        "profiling needs a CUDA toolkit with CUPTI (conda: cuda-cupti-dev, Debian: libcupti-dev), and make "
        "found none.\n"
        "With no GPU, `make explain` counts memory accesses on the CPU emulator.");
  }
  setenv(trace_folder_variable, trace_folder.c_str(), 1);
  setenv("CUDA_INJECTION64_PATH", collector.c_str(), 1);
  setenv("NVTX_INJECTION64_PATH", collector.c_str(), 1);  // NVTX finds CUPTI's entry point through it
}

struct CannotStart : std::system_error {
  using std::system_error::system_error;
};

volatile std::sig_atomic_t child = 0;

// Returns the exit status as a shell would give it.
int run_program(std::vector<std::string> command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  // Outlive the program, to report on it and clean up. Ctrl-C reaches it from the terminal.
  std::signal(SIGINT, [](int) {});
  std::signal(SIGTERM, [](int) {
    if (child != 0) kill(child, SIGTERM);
  });
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, words[0], nullptr, nullptr, words.data(), environ);
  if (error != 0) throw CannotStart(error, std::generic_category(), "cannot start '" + command[0] + "'");
  child = pid;
  int status = 0;
  if (waitpid(pid, &status, 0) < 0) throw last_error("cannot wait for '" + command[0] + "'");
  child = 0;

  if (WIFEXITED(status)) return WEXITSTATUS(status);
  std::cerr << "======== The program was ended by a signal: " << strsignal(WTERMSIG(status)) << ".\n";
  return 128 + WTERMSIG(status);
}

int profile(const Options& options) {
  const TemporaryFolder traces;
  inject_collector(traces.path);
  // Find a bad name before a long run, but keep an old log until there is a new one.
  const bool to_file = !options.log_file.empty();
  if (to_file && !std::ofstream(options.log_file, std::ios::app))
    throw last_error("cannot write " + options.log_file);

  const int status = run_program(options.command);
  const auto profiles = read_profiles(traces.path);

  std::ofstream log;
  if (to_file) log.open(options.log_file);
  std::ostream& out = to_file ? log : std::clog;
  print_report(out, profiles, options);
  if (!out.flush()) throw last_error("cannot write " + (to_file ? options.log_file : "the report"));
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);  // gives std::clog a buffer, for long traces
  try {
    const Options options = parse_options(argc, argv);
    if (!options.help) return profile(options);
    std::cout << usage;
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "nvprof: " << error.what() << '\n';
    return dynamic_cast<const CannotStart*>(&error) != nullptr ? 127 : 2;
  }
}
