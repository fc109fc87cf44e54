#include "address_space.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>
#include <stdexcept>
#include <tuple>

#include "basics/device.h"
#include "harness/run/gpu.h"

static bool hide_host_memory = false;

// With HMM or ATS, a kernel can follow any pointer of its process. CUDA has no switch for that, but its
// driver turns both off for a process that starts it with this flag (uvm.h of NVIDIA's open kernel modules).
// CUDA's calls of ioctl() come here in place of the C library's.
extern "C" int ioctl(int descriptor, unsigned long request, void* argument) {
  constexpr unsigned long uvm_initialize = 0x30000001;
  constexpr uint64_t multi_process_sharing_mode = 2;
  if (hide_host_memory && request == uvm_initialize)
    *static_cast<uint64_t*>(argument) |= multi_process_sharing_mode;
  return static_cast<int>(syscall(SYS_ioctl, descriptor, request, argument));
}

void open_gpu_apart(bool confined) {
  // Linux maps memory downward from a random place in the top 16 TB. This pushes all of CUDA's below that.
  // Under a limit on address space it fails, and a clash is then merely unlikely.
  if (!emulated())
    std::ignore =
        mmap(nullptr, size_t{17} << 40, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  hide_host_memory = confined;
  open_gpu(0);
  if (confined && device_attribute(cudaDevAttrPageableMemoryAccess) != 0)
    throw std::runtime_error(
        "this driver lets kernels reach the grader's memory; use BACKEND=cpu or CONFINE=no");
}
