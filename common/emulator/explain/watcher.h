// Follows the running kernel, and hands each access to the parts that count and check it.
#pragma once

#include <unordered_set>

#include "emulator/explain/hazards.h"
#include "emulator/explain/report.h"

namespace explain {

class Watcher final : public emulator::Observer {
 public:
  // True while a kernel's own code runs. The hooks also fire in host code, which is of no interest.
  static inline thread_local bool is_watching = false;

  Watcher() { emulator::observer = this; }
  ~Watcher();

  // From the hooks. `code` is the address that the hook returns to.
  void enter_function(const void* code);
  void leave_function();
  void step(const void* code);
  void access(const void* code, Access access);
  [[noreturn]] void index_out_of_bounds(const void* code, long index, const char* array_type);

 private:
  void range_opened(const char* name) override;
  void range_closed() override;
  void launch_began(const emulator::Launch& launch) override;
  emulator::Fault launch_ended() override;
  void block_began() override;
  void block_ended() override;
  void shared_declared(const emulator::SharedVariable& variable) override { hazards_.add_variable(variable); }
  void barrier_passed() override;
  void warp_synchronised(unsigned warp, unsigned lanes) override { hazards_.synchronise_warp(warp, lanes); }

  unsigned follow_thread();
  void check_bounds(unsigned thread, const Access& access, const void* start, size_t bytes);
  [[noreturn]] void stop(Place place, const std::string& headline, const std::string& deed);
  bool is_host_memory(const void* address);

  std::string title_ = "Kernels";
  std::vector<KernelRecord> kernels_;
  KernelRecord* kernel_ = nullptr;
  Findings findings_;  // of the running launch

  Places places_;
  Place call_of_[emulator::max_block_threads] = {};  // by thread: where its running function was called
  WarpTrace trace_;
  unsigned traced_warp_ = 0;
  Hazards hazards_{findings_};
  std::unordered_set<const void*> host_pages_;
};

}  // namespace explain
