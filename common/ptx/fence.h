#pragma once

#include "harness/rung.h"

// TMA and wgmma reach shared memory by a path of their own, the async proxy. A thread that has written there
// with ordinary stores calls this, before the barrier after which they use it. sm_90 and later.
__device__ __forceinline__ void fence_proxy_async() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// The same between ordinary stores to global memory and a TMA copy that reads them.
__device__ __forceinline__ void fence_proxy_async_global() {
  asm volatile("fence.proxy.async.global;" ::: "memory");
}
