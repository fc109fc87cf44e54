#include "harness/journal.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string>

namespace journal {
namespace {

// The restart may run in a signal handler, where allocating is not safe. So all that it needs is made ready
// here.
constexpr int handover_descriptor = 197;
constexpr const char* handover_variable = "CUDA_LADDER_RESTARTED";
char** arguments = nullptr;
std::string handover_path;
std::vector<Result> entries;
std::atomic<bool> guarding{false};

bool write_all(int file, const void* data, size_t bytes) {
  return write(file, data, bytes) == static_cast<ssize_t>(bytes);
}

void on_crash(int signal) {
  if (guarding) restart();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void catch_crashes() {
  // A stack of its own for the handler, in case the crash is a stack overflow.
#pragma omp parallel
  {
    static thread_local char room[1 << 16];
    stack_t stack{};
    stack.ss_sp = room;
    stack.ss_size = sizeof room;
    stack_t present{};
    sigaltstack(nullptr, &present);
    if ((present.ss_flags & SS_DISABLE) != 0) sigaltstack(&stack, nullptr);
  }
  struct sigaction action{};
  action.sa_handler = on_crash;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;  // the next copy must not inherit a blocked signal
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT})
    sigaction(signal, &action, nullptr);
  std::atexit([] {
    if (guarding) restart();
  });
}

}  // namespace

void open(char** argv) {
  arguments = argv;
  const char* const folder = std::getenv("TMPDIR");
  handover_path = std::string(folder != nullptr ? folder : "/tmp") + "/cuda-ladder-XXXXXX";
  if (std::getenv(handover_variable) != nullptr) {
    lseek(handover_descriptor, 0, SEEK_SET);
    for (Result result; read(handover_descriptor, &result, sizeof result) == sizeof result;) add(result);
    close(handover_descriptor);
  }
  setenv(handover_variable, "1", 1);
  catch_crashes();
}

const std::vector<Result>& results() { return entries; }

void add(const Result& result) { entries.push_back(result); }

CrashGuard::CrashGuard(const Result& result) {
  add(result);
  guarding = true;
}

CrashGuard::~CrashGuard() {
  guarding = false;
  entries.pop_back();
}

void restart() {
  static std::atomic_flag restarting = ATOMIC_FLAG_INIT;
  while (restarting.test_and_set()) pause();  // another thread crashed first

  const int file = mkstemp(handover_path.data());
  unlink(handover_path.c_str());
  if (write_all(file, entries.data(), entries.size() * sizeof(Result)) &&
      dup2(file, handover_descriptor) >= 0) {
    close(file);
    execvp(arguments[0], arguments);
  }
  const char* const note = entries.back().note;
  for (const char* text : {"error: the program cannot restart after this: ", note, "\n"}) {
    write_all(STDERR_FILENO, text, std::strlen(text));
  }
  _exit(1);
}

}  // namespace journal
