// judge EXERCISE SECONDS SIZES SERVER... -- RUNNER... <SEEDS decides whether a submission's results are
// right.
//
// It holds no code of the submission. It starts the server and the runner, sends the server new inputs for
// each of the sizes in turn, and compares what comes back with the reference. It stops at the first wrong
// one. It prints a line for each run, with the tab-separated fields that tools/grader/runs.py names.
#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>
#include <stdexcept>

#include "../find_problem.h"
#include "../messages.h"
#include "children.h"
#include "harness/check/reference.h"
#include "harness/cli/sizes.h"
#include "harness/cli/text.h"
#include "harness/output/roofline.h"

namespace {

struct Run {
  Size size;
  Reply reply{};
  Result result{};
  bool answered = false;
};

// Every run has values of its own, which a submission cannot work out from those that it has seen.
int next_seed() {
  unsigned bits = 0;
  if (!receive_from(STDIN_FILENO, &bits, sizeof bits)) throw std::runtime_error("the seeds have run out");
  return static_cast<int>(bits / 2);
}

// False if the submission ended, or ran out of time.
bool exchange(const Children& children, const Problem& problem, const HostArrays<real>& inputs,
              HostArrays<real>& outputs, Run& run) {
  Request request{{}, run.size.steps};
  if (run.size.dims.size() > Request::most_dimensions) throw std::runtime_error("it has too many dimensions");
  std::copy(run.size.dims.begin(), run.size.dims.end(), request.dims);
  // A server that has given up takes no more, but its reply says why.
  send_to(children.requests(), &request, sizeof request);
  for (const HostArray<real>& input : inputs) send_to(children.requests(), input.data(), input.bytes());
  if (!receive_from(children.replies(), &run.reply, sizeof run.reply)) return false;
  if (run.reply.ending != Ending::ran) return true;
  for (const Array& array : problem.arrays) {
    const HostArray<real>& output =
        outputs.emplace_back(array.is_result() ? allocate(problem, array, run.size) : HostArray<real>());
    if (!receive_from(children.replies(), output.data(), output.bytes())) return false;
  }
  return true;
}

Run judge_run(Children& children, const Problem& problem, const Size& size) {
  Run run{size};
  const HostArrays<real> inputs = generate_inputs(problem, size, next_seed());
  HostArrays<real> outputs;
  children.start_clock();
  run.answered = exchange(children, problem, inputs, outputs, run);
  children.stop_clock();
  if (!run.answered) return run;

  if (run.reply.ending == Ending::ran) {
    Reference(problem, size, inputs).judge(outputs, run.result);
  } else {
    run.result.conclude(run.reply.ending == Ending::not_started ? Status::todo : Status::fail,
                        std::string(run.reply.note, strnlen(run.reply.note, sizeof run.reply.note)));
  }
  return run;
}

// `unchecked` is for data on which the plain loops are no better.
bool is_right(const Run& run) {
  return run.result.status == Status::pass || run.result.status == Status::unchecked;
}

void print(const Problem& problem, const Run& run, const Gpu& gpu) {
  std::string note = run.result.note;
  std::replace_if(note.begin(), note.end(), [](unsigned char c) { return c < ' '; }, ' ');
  std::printf("%s\t%s\t%.0f\t%.0f\t%.0f\t%.0f\t%g\t%g\t%s\n", status_name(run.result.status),
              size_text(problem, run.size).c_str(), problem.bytes_read(run.size),
              problem.bytes_written(run.size), run.reply.host_share.fetched, run.reply.host_share.sent,
              run.reply.microseconds, Roofline(problem, run.size, gpu).share(run.reply.microseconds),
              note.c_str());
}

void judge(char** argv, char** end) {
  char** const dashes = std::find(argv, end, std::string("--"));
  if (dashes - argv < 5 || end - dashes < 2)
    throw std::runtime_error("usage: judge EXERCISE SECONDS SIZES SERVER... -- RUNNER... <SEEDS");
  *dashes = nullptr;
  const Problem& problem = find_problem(argv[1]);
  std::vector<Size> sizes;
  for (const std::string& name : split(argv[3], ',')) {
    for (const Size& size : parse_size(problem, name, std::nullopt, next_seed())) {
      require_legal(problem, size);
      sizes.push_back(size);
    }
  }

  Children children(argv + 4, dashes + 1, whole_number(argv[2], "the time limit", 1, INT_MAX));
  std::vector<Run> runs;
  for (const Size& size : sizes) {
    runs.push_back(judge_run(children, problem, size));
    if (!is_right(runs.back())) break;
  }
  const std::string ending = children.finish();
  if (!runs.back().answered) runs.back().result.conclude(Status::fail, ending);

  // Only now, when the submission can no longer slow the GPU down to lower the bar.
  Gpu gpu;
  if (!emulated() && is_right(runs.back())) {
    gpu = open_gpu(0);
    measure_ceilings_of(gpu);
  }
  for (const Run& run : runs) print(problem, run, gpu);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    judge(argv, argv + argc);
    if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write the verdict");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
