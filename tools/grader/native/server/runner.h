// The runner, as the server sees it. Whatever it sends may be forged.
#pragma once

#include "../calls.h"
#include "../channel.h"
#include "emulator/client.h"
#include "harness/problem.h"
#include "harness/run/rung_setup.h"

class Runner final : public emulator::Client {
 public:
  explicit Runner(std::string executable) : executable_(std::move(executable)) {}

  // Makes the runner's calls until it says that it is done, and throws if its rung threw. It starts with
  // those that come before its main().
  void serve();

  // Gives an order, and serves it.
  void carry_out(Order order, const RungArguments& arguments = {});

  // The rung's scratch memory comes from `setup`, until the next Order::release.
  void prepare(const void* arguments, Setup& setup);

  std::string executable() override { return executable_; }
  std::vector<uintptr_t> calls() override;
  bool has_mapped(uint64_t address) override;

 private:
  bool hold_back(Call which, const Message& call);
  void make_held_calls();
  void make_call(Call which, Message& call, Message& result);

  std::string executable_;
  std::vector<std::pair<Call, Message>> held_;
  Setup* setup_ = nullptr;
};
