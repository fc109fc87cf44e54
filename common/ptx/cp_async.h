// cp.async: a copy from global to shared memory that passes through no register, so the thread goes on
// meanwhile. The toolkit wraps it, and falls back to ordinary copies before sm_80:
//
//   __pipeline_memcpy_async(shared, global, bytes)   cp.async: starts a copy of 4, 8 or 16 aligned bytes
//   __pipeline_commit()                              cp.async.commit_group: groups the latest copies
//   __pipeline_wait_prior(n)                         cp.async.wait_group: waits for all but the last n groups
#pragma once

#include <cuda_pipeline_primitives.h>

#include "ptx/shared_address.h"

// The form for the edge of a matrix, which the toolkit lacks: unless the source is `present`, it reads
// nothing and writes zeros. sm_80 and later.
template <int bytes>
__device__ __forceinline__ void cp_async_or_zero(void* shared, const void* global, bool present) {
#define CP_ASYNC(cache)                                                                           \
  asm volatile(                                                                                   \
      "{ .reg .pred absent; setp.eq.b32 absent, %3, 0;\n"                                         \
      "cp.async." cache ".shared.global [%0], [%1], %2, absent; }" ::"r"(shared_address(shared)), \
      "l"(global), "n"(bytes), "r"(static_cast<int>(present))                                     \
      : "memory")
  if constexpr (bytes == 16) {
    CP_ASYNC("cg");  // only copies of 16 bytes can bypass the L1 cache
  } else {
    CP_ASYNC("ca");
  }
#undef CP_ASYNC
}
