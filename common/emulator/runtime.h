// What the parts of the emulator share.
#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <string>

// For the runtime's own state: a program's static objects may call CUDA as they are made and destroyed.
#define OUTLIVES_STATICS [[gnu::init_priority(101)]]

namespace emulator {

// The limits of a T4.
constexpr unsigned max_block_threads = 1024;
constexpr dim3 max_block(1024, 1024, 64);
constexpr dim3 max_grid(2147483647, 65535, 65535);
constexpr size_t default_shared_bytes = size_t{48} * 1024;
constexpr size_t max_shared_bytes = size_t{64} * 1024;

// errors.cpp

[[gnu::format(printf, 1, 2)]] std::string format(const char* pattern, ...);
std::string to_text(Site site);
std::string to_text(uint3 index);

// Notes an error that the present call returns. `why` is added to its string.
cudaError_t fail(cudaError_t error, const std::string& why);

// Notes an error of a launch, which has no result of its own: the next call that asks or waits returns it.
void fail_launch(const Launch& launch, cudaError_t error, const std::string& why);

// After a fault in a kernel, launches do nothing until the program has been told.
bool fault_is_pending();

// memory.cpp

struct Allocation {
  const char* start;
  size_t bytes;
  Memory kind;
  bool mapped;  // by the emulator, unlike a __device__ variable
  const char* name = "";
};

// The allocation that `address` is in, or has strayed from. Null for the host's own memory.
const Allocation* allocation_near(const volatile void* address);
size_t total_memory();

// streams.cpp

// Does the work at once, or records it if the stream is being captured.
void enqueue(cudaStream_t stream, std::function<void()> work);

// block.cpp

struct Fault {
  cudaError_t error = cudaSuccess;
  std::string why;
};

// Runs the block at blockIdx. `shared_limit` bounds its static and dynamic shared memory together.
Fault run_block(const Closure& closure, size_t dynamic_bytes, size_t shared_limit);

void note_fault(Fault fault);
[[noreturn]] void abandon_block();

// Ends the running block, and with it the launch. Outside a kernel, ends the program. The stack is left as it
// is, so the message is put together in a function, whose strings are freed first.
template <class Explain>
[[noreturn]] void fault(cudaError_t error, Explain explain) {
  note_fault({error, explain()});
  abandon_block();
}

// Such as "thread (3,0,0) of block (1,2,0)".
std::string running_thread();

// shared_memory.cpp

// It lies alone in the middle of its own mapping, `shared_reach` bytes from either end.
struct SharedVariable {
  const char* name;
  unsigned char* start;
  size_t bytes;
};
constexpr size_t shared_reach = size_t{256} * 1024;
constexpr unsigned char poison = 0xff;  // fills new memory; NaN in both precisions

void open_shared_memory(size_t dynamic_bytes, size_t limit);
Fault close_shared_memory();

// Lets `make explain` follow what happens. With an observer, blocks run one after another.
class Observer {
 public:
  virtual void range_opened(const char* name) = 0;
  virtual void range_closed() = 0;
  virtual void launch_began(const Launch& launch) = 0;
  virtual Fault launch_ended() = 0;
  virtual void block_began() = 0;
  virtual void block_ended() = 0;
  virtual void shared_declared(const SharedVariable& variable) = 0;
  virtual void barrier_passed() = 0;
  virtual void warp_synchronised(unsigned warp, unsigned lanes) = 0;

 protected:
  ~Observer() = default;
};

inline Observer* observer = nullptr;

}  // namespace emulator
