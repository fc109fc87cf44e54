#include "children.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <system_error>
#include <vector>

#include "../messages.h"
#include "harness/cli/text.h"

namespace {

// Signal handlers need these.
volatile std::sig_atomic_t server_id = 0, runner_id = 0, overdue = 0;

void kill_group(pid_t leader) {
  if (leader != 0) kill(-leader, SIGKILL);
}

void on_signal(int signal) {
  kill_group(server_id);
  kill_group(runner_id);
  if (signal != SIGALRM) _exit(128 + signal);
  overdue = 1;
}

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot start the submission");
  return result;
}

struct Pipe {
  int from, to;  // read from the one, and write to the other
};

Pipe open_pipe() {
  int ends[2];
  checked(pipe2(ends, O_CLOEXEC));
  fcntl(ends[0], F_SETPIPE_SZ, 1 << 20);  // only for speed
  return {ends[0], ends[1]};
}

// The end of a pipe, and the number that a child is to know it by.
struct Handed {
  int end, number;
};

pid_t start(char** command, std::vector<Handed> ends) {
  const pid_t child = checked(fork());
  if (child != 0) {
    setpgid(child, child);
    for (const Handed& handed : ends) close(handed.end);
    return child;
  }
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // By way of high numbers, since one may have the number that another is to get.
  for (Handed& handed : ends) handed.end = fcntl(handed.end, F_DUPFD_CLOEXEC, 20);
  for (const Handed& handed : ends) dup2(handed.end, handed.number);
  // The seeds come from standard input and the verdict goes to standard output, so it inherits neither.
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  execvp(command[0], command);
  _exit(127);
}

int wait_for(volatile std::sig_atomic_t& child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  kill_group(child);  // whatever it has started
  child = 0;
  return status;
}

}  // namespace

Children::Children(char** server, char** runner, int seconds) : seconds_(seconds) {
  time_left_.it_value.tv_sec = seconds;
  const Pipe requests = open_pipe(), replies = open_pipe(), calls = open_pipe(), results = open_pipe();
  server_id = start(server, {{requests.from, request_descriptor},
                             {replies.to, reply_descriptor},
                             {calls.from, incoming_descriptor},
                             {results.to, outgoing_descriptor}});
  runner_id = start(runner, {{results.from, incoming_descriptor}, {calls.to, outgoing_descriptor}});
  requests_ = requests.to;
  replies_ = replies.from;

  struct sigaction action{};  // without SA_RESTART, so that the alarm ends a wait
  action.sa_handler = on_signal;
  for (const int signal : {SIGALRM, SIGTERM, SIGINT, SIGHUP}) sigaction(signal, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
}

Children::~Children() {
  kill_group(server_id);
  kill_group(runner_id);
}

void Children::start_clock() { setitimer(ITIMER_REAL, &time_left_, nullptr); }

void Children::stop_clock() {
  const itimerval never{};
  setitimer(ITIMER_REAL, &never, &time_left_);
}

std::string Children::finish() {
  close(requests_);
  close(replies_);
  start_clock();
  // The server ends with 0 when it finds the runner gone, which is then the one to explain.
  const int server_status = wait_for(server_id);
  if (server_status != 0) kill_group(runner_id);
  const int runner_status = wait_for(runner_id), status = server_status != 0 ? server_status : runner_status;
  stop_clock();

  if (overdue != 0) return formatted("it did not end within %d s", seconds_);
  // bubblewrap reports a signal as shells do.
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
  switch (signal) {
    case SIGSEGV:
    case SIGBUS: return "it crashed, usually by host code that touches device memory or leaves an array";
    case SIGFPE: return "it crashed, usually by an integer division by zero";
    case SIGILL: return "it crashed, usually by a function that does not return its value";
    case SIGABRT: return "it aborted, usually by an assertion";
    case SIGKILL: return "it was killed, usually for taking more memory than the machine has";
    case SIGXFSZ: return "it printed more than a log may hold";
    default: return formatted("it ended the program with status %d before it was checked", signal + 128);
  }
}
