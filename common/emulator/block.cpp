// Runs the threads of one block on one CPU thread. Each runs until it ends or has to wait. The lanes of a
// warp take turns until all are at __syncthreads or have ended, and then the next warp starts.
#include <sched.h>

#include <chrono>
#include <vector>

#include "emulator/fibre.h"
#include "emulator/lanes.h"
#include "emulator/runtime.h"

__thread uint3 threadIdx, blockIdx;
__thread dim3 blockDim, gridDim;

namespace emulator {
namespace {

class Block {
 public:
  ~Block() { release_fibres(); }
  Fault run(const Closure& closure);
  int barrier(bool vote, Site site);
  uint64_t warp_call(WarpCall kind, unsigned mask, uint64_t value, int operand, int width, const Site& site);
  void note(Fault fault) { fault_ = std::move(fault); }
  [[noreturn]] void abandon();

 private:
  static void fibre_main();
  bool choose_thread();
  bool find_ready_warp();
  [[noreturn]] void report_deadlock();
  void wait();
  Fibre* idle_fibre();
  void release_fibres();
  void lay_out(dim3 shape);
  std::string name(unsigned thread) const { return "thread " + to_text(index_[thread]); }

  const Closure* closure_ = nullptr;
  Fault fault_;
  dim3 shape_{0, 0, 0};
  unsigned thread_count_ = 0, warp_count_ = 0;
  uint3 index_[max_block_threads];
  Warp warps_[max_block_threads / warpSize];

  unsigned thread_ = 0;   // the one that runs
  unsigned started_ = 0;  // threads start in order, so these are the first ones
  Fibre* fibre_of_[max_block_threads];

  Fibre host_;
  Fibre fibres_[max_block_threads];
  unsigned fibre_count_ = 0;
  std::vector<Fibre*> idle_;

  struct {
    unsigned arrived, first_thread;
    int votes, result;
    Site site;
  } barrier_{};
};

__thread Block* running;

// A thread that ends leaves its fibre to the next one to start, so kernels that never wait never switch.
void Block::fibre_main() {
  finish_switch();
  Block& b = *running;
  Fibre* self = b.fibre_of_[b.thread_];
  while (true) {
    b.fibre_of_[b.started_++] = self;
    b.closure_->run(b.closure_->data);
    b.warps_[b.thread_ / warpSize].exited |= 1U << b.thread_ % warpSize;
    const bool more = b.choose_thread();
    if (more && b.thread_ == b.started_) continue;
    b.idle_.push_back(self);
    switch_fibre(*self, more ? *b.fibre_of_[b.thread_] : b.host_);
  }
}

Fibre* Block::idle_fibre() {
  if (idle_.empty()) {
    fibres_[fibre_count_] = make_fibre(fibre_main, fibre_count_);
    return &fibres_[fibre_count_++];
  }
  Fibre* fibre = idle_.back();
  idle_.pop_back();
  return fibre;
}

void Block::release_fibres() {
  if (running != nullptr) return;  // a kernel called exit, and stands on one of them
  while (fibre_count_ > 0) release_fibre(fibres_[--fibre_count_]);
  idle_.clear();
}

// Moves thread_ on to one that can run. Returns false when all have ended.
inline bool Block::choose_thread() {
  if (warps_[thread_ / warpSize].ready == 0 && !find_ready_warp()) return false;
  unsigned& ready = warps_[thread_ / warpSize].ready;
  thread_ = thread_ / warpSize * warpSize + lowest_lane(ready);
  ready &= ready - 1;
  threadIdx = index_[thread_];
  return true;
}

bool Block::find_ready_warp() {
  const unsigned warp = thread_ / warpSize;
  warps_[warp].complete_calls(warp);
  if (warps_[warp].ready != 0) return true;
  if (warps_[warp].calling != 0) report_deadlock();
  if (warp + 1 < warp_count_) {
    thread_ = (warp + 1) * warpSize;
    return true;
  }
  if (barrier_.arrived == 0) return false;
  if (barrier_.arrived < thread_count_) report_deadlock();

  if (observer != nullptr) observer->barrier_passed();
  barrier_.arrived = 0;
  barrier_.result = std::exchange(barrier_.votes, 0);
  for (unsigned w = 0; w < warp_count_; ++w) warps_[w].ready = ~warps_[w].exited;
  thread_ = 0;
  return true;
}

void Block::report_deadlock() {
  const auto in_block = [] { return "in block " + to_text(blockIdx) + ", "; };
  const Warp& warp = warps_[thread_ / warpSize];
  if (warp.calling != 0) {
    const unsigned lane = lowest_lane(warp.calling);
    fault(cudaErrorLaunchFailure, [&] {
      return in_block() +
             format("%s waits at %s for the lanes of mask 0x%08x, but some never make the same call",
                    name(thread_ / warpSize * warpSize + lane).c_str(),
                    to_text(*warp.calls[lane].site).c_str(), warp.calls[lane].mask);
    });
  }
  unsigned gone = 0;
  while ((warps_[gone / warpSize].exited >> gone % warpSize & 1) == 0) ++gone;
  fault(cudaErrorLaunchFailure, [&] {
    return in_block() +
           format(
               "only %u of %u threads reach the __syncthreads() at %s; %s ends without it. Every "
               "thread of a block must reach each barrier",
               barrier_.arrived, thread_count_, to_text(barrier_.site).c_str(), name(gone).c_str());
  });
}

// Lets other threads run until the present one is ready again.
inline void Block::wait() {
  Fibre* self = fibre_of_[thread_];
  choose_thread();
  if (thread_ == started_) fibre_of_[thread_] = idle_fibre();
  if (fibre_of_[thread_] != self) switch_fibre(*self, *fibre_of_[thread_]);
}

int Block::barrier(bool vote, Site site) {
  if (barrier_.arrived++ == 0) {
    barrier_.site = site;
    barrier_.first_thread = thread_;
  } else if (site.line != barrier_.site.line ||
             (site.file != barrier_.site.file && strcmp(site.file, barrier_.site.file) != 0)) {
    fault(cudaErrorLaunchFailure, [&] {
      return format(
          "%s waits at the __syncthreads() at %s, but %s at the one at %s. Every thread of a block "
          "must reach the same barrier",
          running_thread().c_str(), to_text(site).c_str(), name(barrier_.first_thread).c_str(),
          to_text(barrier_.site).c_str());
    });
  }
  barrier_.votes += vote;
  wait();
  return barrier_.result;
}

uint64_t Block::warp_call(WarpCall kind, unsigned mask, uint64_t value, int operand, int width,
                          const Site& site) {
  const unsigned lane = thread_ % warpSize;
  if ((mask >> lane & 1) == 0 || width < 1 || width > warpSize || (width & (width - 1)) != 0) {
    fault(cudaErrorLaunchFailure, [&] {
      return format(
          "at %s, %s passes mask 0x%08x and width %d. The mask must have its own lane, %u, and the "
          "width must be a power of two up to 32",
          to_text(site).c_str(), running_thread().c_str(), mask, width, lane);
    });
  }
  Warp& warp = warps_[thread_ / warpSize];
  warp.calls[lane] = {kind, mask, value, shuffle_source(kind, lane, operand, width), 0, &site};
  warp.calling |= 1U << lane;
  wait();
  return warp.calls[lane].result;
}

void Block::abandon() {
  switch_fibre(*fibre_of_[thread_], host_);
  std::abort();  // nothing switches back
}

void Block::lay_out(dim3 shape) {
  if (shape.x == shape_.x && shape.y == shape_.y && shape.z == shape_.z) return;
  shape_ = shape;
  thread_count_ = 0;
  for (unsigned z = 0; z < shape.z; ++z) {
    for (unsigned y = 0; y < shape.y; ++y) {
      for (unsigned x = 0; x < shape.x; ++x) index_[thread_count_++] = {x, y, z};
    }
  }
  warp_count_ = (thread_count_ + warpSize - 1) / warpSize;
}

Fault Block::run(const Closure& closure) {
  closure_ = &closure;
  lay_out(blockDim);
  for (unsigned w = 0; w < warp_count_; ++w) {
    const unsigned lanes = min(thread_count_ - w * warpSize, warpSize);
    warps_[w].ready = ~0U >> (warpSize - lanes);
    warps_[w].exited = ~warps_[w].ready;
    warps_[w].calling = 0;
  }
  barrier_ = {};
  thread_ = started_ = 0;
  choose_thread();
  fibre_of_[0] = idle_fibre();

  running = this;
  switch_fibre(host_, *fibre_of_[0]);
  running = nullptr;
  if (fault_.error != cudaSuccess) release_fibres();  // they are stuck halfway through the kernel
  return std::exchange(fault_, {});
}

Block& running_block() {
  if (running == nullptr)
    fault(cudaErrorLaunchFailure, [&] { return "a kernel was called like a function, without <<<>>>"; });
  return *running;
}

}  // namespace

Fault run_block(const Closure& closure, size_t dynamic_bytes, size_t shared_limit) {
  thread_local Block block;
  if (observer != nullptr) observer->block_began();
  open_shared_memory(dynamic_bytes, shared_limit);
  Fault fault = block.run(closure);
  Fault overflow = close_shared_memory();
  if (observer != nullptr) observer->block_ended();
  return fault.error != cudaSuccess ? fault : overflow;
}

void note_fault(Fault fault) {
  if (running != nullptr) return running->note(std::move(fault));
  fprintf(stderr, "emulator: %s\n", fault.why.c_str());
  std::abort();
}

void abandon_block() { running->abandon(); }

std::string running_thread() {
  return running != nullptr ? "thread " + to_text(threadIdx) + " of block " + to_text(blockIdx) : "the host";
}

int barrier(bool vote, Site site) { return running_block().barrier(vote, site); }

uint64_t warp_call(WarpCall call, unsigned mask, uint64_t value, int operand, int width, const Site& site) {
  return running_block().warp_call(call, mask, value, operand, width, site);
}

}  // namespace emulator

void __trap(emulator::Site site) {
  emulator::fault(cudaErrorLaunchFailure,
                  [&] { return emulator::running_thread() + " called __trap() at " + to_text(site); });
}

void __nanosleep(unsigned /*nanoseconds*/) { sched_yield(); }
long long clock64() { return std::chrono::steady_clock::now().time_since_epoch().count(); }
