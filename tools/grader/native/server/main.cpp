// server EXERCISE FATBIN RUNNER [confined] holds the device, real or emulated, and the arrays on it.
//
// It runs no host code of the submission, and has its kernels only as the file FATBIN. It makes CUDA calls
// for the runner, keeps the clock, and hands the outputs to the judge. It never learns whether they are
// right.
#include <csignal>
#include <cstdio>
#include <optional>
#include <utility>

#include "../find_problem.h"
#include "address_space.h"
#include "clock.h"
#include "harness/data/device_arrays.h"
#include "harness/run/gpu.h"
#include "harness/run/observers.h"
#include "harness/run/timing.h"
#include "host_memory.h"
#include "kernels.h"
#include "runner.h"

namespace {

// A rung at one size. It is prepared once, and may run several times.
class Session {
 public:
  Session(const std::string& exercise, Size size, Runner& runner)
      : exercise_(exercise),
        problem_(find_problem(exercise.c_str())),
        size_(std::move(size)),
        inputs_(room_for_inputs()),
        device_(problem_, size_, inputs_, guarded()),
        setup_(guarded()),
        runner_(runner) {}

  const Size& size() const { return size_; }

  void receive_inputs() const {
    for (const HostArray<real>& input : inputs_) {
      if (!receive_from(request_descriptor, input.data(), input.bytes())) throw Disconnected();
    }
  }

  // Gives the time, and throws if the rung went wrong in a way that its outputs would not show.
  double run() {
    device_.wipe();
    if (!std::exchange(prepared_, true)) runner_.prepare(device_.arguments(), setup_);
    leave_nothing_running();
    device_.upload_quickly();
    setup_.poison_scratch();
    const double microseconds = timed();
    for (const std::string& damage : {setup_.damage(), device_.damage()}) {
      if (!damage.empty()) throw std::runtime_error(damage);
    }
    device_.download(outputs_);
    return microseconds;
  }

  void send_outputs() const {
    for (const HostArray<real>& output : outputs_) send_to(reply_descriptor, output.data(), output.bytes());
  }

 private:
  // A kernel could otherwise lie in wait for the inputs, or have had their addresses pinned in the cache.
  static void leave_nothing_running() {
    CUDA_CHECK(cudaDeviceSynchronize());
    if (device_attribute(cudaDevAttrMaxPersistingL2CacheSize) > 0)
      CUDA_CHECK(cudaCtxResetPersistingL2Cache());
  }

  double timed() const {
    int faults = 0;  // the grader reads them from the emulator's report
    const NamedRange range(exercise_, faults);
    double microseconds = 0;
    time_strictly([&] {  // for its words for CUDA's errors
      if (!emulated()) gpu_clock.begin();
      runner_.carry_out(Order::run);
      microseconds = gpu_clock.finish();
    });
    return microseconds;
  }

  // The emulator names the line of a stray access, which it could not see inside a guard band.
  static bool guarded() { return !emulated(); }

  HostArrays<real> room_for_inputs() const {
    HostArrays<real> inputs;
    for (const Array& array : problem_.arrays)
      inputs.push_back(array.is_given() ? allocate(problem_, array, size_) : HostArray<real>());
    return inputs;
  }

  std::string exercise_;
  const Problem& problem_;
  Size size_;
  HostArrays<real> inputs_, outputs_;
  DeviceArrays device_;
  RungSetup setup_;
  Runner& runner_;
  bool prepared_ = false;
};

void answer_requests(const std::string& exercise, Runner& runner) {
  runner.serve();
  const size_t dimensions = find_problem(exercise.c_str()).dimensions.size();
  std::optional<Session> session;
  for (Request request{}; receive_from(request_descriptor, &request, sizeof request);) {
    const Size size{{request.dims, request.dims + dimensions}, request.steps};
    if (!session || !(session->size() == size)) {
      runner.carry_out(Order::release);
      session.emplace(exercise, size, runner);
    }
    session->receive_inputs();
    const double microseconds = session->run();
    const Reply reply{Ending::ran, microseconds, take_host_share(), ""};
    send_to(reply_descriptor, &reply, sizeof reply);
    session->send_outputs();
  }
  runner.carry_out(Order::quit);  // its destructors may make calls
}

void give_up(Ending ending, const char* why) {
  close(request_descriptor);  // the judge may still be sending inputs
  Reply reply{ending, 0, {}, ""};
  std::snprintf(reply.note, sizeof reply.note, "%s", why);
  send_to(reply_descriptor, &reply, sizeof reply);
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    if (argc < 4) throw std::runtime_error("usage: server EXERCISE FATBIN RUNNER [confined]");
    open_gpu_apart(argc > 4);
    load_kernels(argv[2]);
    Runner& runner = *new Runner(argv[3]);  // the emulator's last report comes after main()
    emulator::client = &runner;
    answer_requests(argv[1], runner);
  } catch (const Disconnected&) {
    return 0;  // the judge sees how the runner ended
  } catch (const NotStarted&) {
    give_up(Ending::not_started, "");
  } catch (const std::bad_alloc&) {
    give_up(Ending::failed, out_of_memory);
  } catch (const std::exception& error) {
    give_up(Ending::failed, error.what());
  }
}
