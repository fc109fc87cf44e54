// The program around a submission's host code. It has no device: every CUDA call goes to the server, which
// also tells it when to prepare its rung and when to run it. Nothing here is trusted.
#include <optional>

#include "ask.h"
#include "harness/cli/catalog.h"
#include "harness/run/rung_setup.h"

namespace {

// Scratch memory is the server's, which poisons it and checks its guards.
class RunnerSetup final : public RungSetup {
 public:
  RunnerSetup() : RungSetup(false) {}

 private:
  void* scratch_bytes(size_t bytes) override { return ask(Message::of(Call::scratch, bytes)).take<void*>(); }
};

class PreparedRung {
 public:
  explicit PreparedRung(const RungArguments& arguments) {
    const RungEntry::Prepare& prepare = all_ladders().front().rungs.front().prepare;
    if (!prepare) throw std::runtime_error("its file has no RUNG");
    job_ = prepare(arguments.bytes, setup_);
  }

  void run() const { job_(); }

 private:
  RunnerSetup setup_;
  Job job_;
};

Message done(Ending ending = Ending::ran, std::string_view note = "") {
  return Message::of(Call::done, ending, note);
}

Message carry_out(Order order, Message& details, std::optional<PreparedRung>& rung) {
  try {
    if (order == Order::prepare) rung.emplace(details.take<RungArguments>());
    if (order == Order::run && rung) rung->run();
    if (order == Order::release) rung.reset();
    return done();
  } catch (const NotStarted&) {
    return done(Ending::not_started);
  } catch (const std::bad_alloc&) {
    return done(Ending::failed, out_of_memory);
  } catch (const std::exception& error) {
    return done(Ending::failed, std::string_view(error.what()).substr(0, sizeof Reply::note));
  }
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): what else a submission throws is to abort it
  std::optional<PreparedRung> rung;
  for (Message report = done();;) {
    Message next = ask(report);
    const auto order = next.take<Order>();
    if (order == Order::quit) return 0;
    report = carry_out(order, next, rung);
  }
}
