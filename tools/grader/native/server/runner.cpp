#include "runner.h"

#include "clock.h"
#include "host_memory.h"
#include "kernels.h"
#include "runtime.h"

static void require_success(Message& done) {
  const auto ending = done.take<Ending>();
  if (ending == Ending::not_started) throw NotStarted();
  if (ending != Ending::ran) throw std::runtime_error(std::string(done.take_text()));
}

void Runner::carry_out(Order order, const RungArguments& arguments) {
  if (order != Order::prepare && order != Order::run) setup_ = nullptr;
  Message::of(Told::result, order, arguments).send();
  serve();
}

void Runner::prepare(const void* arguments, Setup& setup) {
  RungArguments copy;
  std::memcpy(copy.bytes, arguments, sizeof copy.bytes);
  setup_ = &setup;
  carry_out(Order::prepare, copy);
}

void Runner::serve() {
  for (;;) {
    Message call = Message::receive(), result = Message::of(Told::result);
    const auto which = call.take<Call>();
    if (hold_back(which, call)) {
      result.put(cudaSuccess);
    } else {
      make_held_calls();
      if (which == Call::done) return require_success(call);
      gpu_clock.resume();
      make_call(which, call, result);
      gpu_clock.pause();
    }
    result.send();
  }
}

// On the clock, calls that return nothing but an error are saved up, and then made one after the other, as
// quickly as a program of its own would. An error of theirs stays as CUDA's last error, which fails the run.
bool Runner::hold_back(Call which, const Message& call) {
  constexpr size_t most_held = 1000;
  if (!gpu_clock.has_begun() || held_.size() == most_held || cudaPeekAtLastError() != cudaSuccess)
    return false;
  switch (which) {
    case Call::launch:
    case Call::cudaGraphLaunch:
    case Call::cudaMemset:
    case Call::cudaMemsetAsync:
    case Call::cudaEventRecord:
    case Call::cudaStreamWaitEvent:
    case Call::cudaEventSynchronize:
    case Call::cudaStreamSynchronize:
    case Call::cudaDeviceSynchronize: held_.emplace_back(which, call); return true;
    case Call::cudaGetLastError:
    case Call::cudaPeekAtLastError: return true;
    default: return false;
  }
}

void Runner::make_held_calls() {
  for (auto& [which, call] : held_) {
    Message unused;
    gpu_clock.resume();
    make_call(which, call, unused);
  }
  held_.clear();
}

void Runner::make_call(Call which, Message& call, Message& result) {
  switch (which) {
    case Call::scratch:
      if (setup_ == nullptr) Message::refuse();
      return result.put(setup_->scratch<char>(call.take<size_t>()));
    case Call::touch: return lend_page(call, result);
    case Call::give_back: return take_page_back(call);
    case Call::declare_kernel:
    case Call::declare_variable:
    case Call::declare_managed: return declare(which, call);
    case Call::end_declarations: return end_declarations();
    case Call::locate_managed: return result.put(locate_managed(call.take<const void*>()));
    case Call::launch: return result.put(launch(call));
    default: return call_runtime(which, call, result);
  }
}

// The emulator asks these two in the middle of its work, and after the runner's end, so they do not throw.

std::vector<uintptr_t> Runner::calls() {
  constexpr size_t most_calls = 64;
  std::vector<uintptr_t> offsets;
  try {
    Message::of(Told::list_calls).send();
    for (Message answer = Message::receive(); !answer.at_end() && offsets.size() < most_calls;)
      offsets.push_back(answer.take<uintptr_t>());
    return offsets;
  } catch (...) {
    return {};
  }
}

bool Runner::has_mapped(uint64_t address) {
  try {
    Message::of(Told::has_mapped, address).send();
    return Message::receive().take_flag();
  } catch (...) {
    return false;
  }
}
