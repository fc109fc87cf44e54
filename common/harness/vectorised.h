// VECTORISED compiles a function, and all that it calls, a second time for CPUs with AVX2. The program picks
// one as it starts, so it can still be built on one machine and run on another. Both round alike, since AVX2
// has no fused multiply-add.
#pragma once

#include <cstdlib>  // for __GLIBC__, whose loader does the picking

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("avx2", "default"), flatten))
#else
#define VECTORISED
#endif
