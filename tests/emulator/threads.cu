// Barriers, shuffles, votes and atomics against plain loops, on seeded random shapes. With nvcc, this same
// file checks those loops against a GPU.
#include <random>

#include "expect.h"

enum Kind { indexed, up, down, butterfly, kind_count };

struct Shuffle {
  Kind kind;
  int operand, width;
  unsigned mask;  // these lanes shuffle among themselves, and so do the others, in another branch
};

template <class T>
__device__ T shuffled(Shuffle s, unsigned mask, T value) {
  if (s.kind == indexed) return __shfl_sync(mask, value, s.operand, s.width);
  if (s.kind == up) return __shfl_up_sync(mask, value, s.operand, s.width);
  if (s.kind == down) return __shfl_down_sync(mask, value, s.operand, s.width);
  return __shfl_xor_sync(mask, value, s.operand, s.width);
}

__device__ int thread_number() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }

template <class T>
__global__ void shuffle(Shuffle s, T* values) {
  T& value = values[thread_number()];
  if (s.mask >> thread_number() % 32 & 1) {
    value = shuffled(s, s.mask, value);
  } else {
    value = shuffled(s, ~s.mask, value);
  }
}

static int source_of(Shuffle s, int lane) {
  const int segment = lane / s.width;
  const int sources[] = {segment * s.width + s.operand % s.width, lane - s.operand, lane + s.operand,
                         lane ^ s.operand};
  const int source = sources[s.kind];
  if (s.kind == butterfly) return source / s.width <= segment ? source : lane;
  return source >= 0 && source / s.width == segment ? source : lane;
}

template <class T>
static void check_shuffles(std::mt19937& random, T unit) {
  T* values = managed<T>(64);
  for (int trial = 0; trial < 300; ++trial) {
    const Shuffle s{Kind(random() % kind_count), int(random() % 32), 1 << random() % 6,
                    trial % 2 ? ~0U : unsigned(random())};
    for (int i = 0; i < 64; ++i) values[i] = i * unit;
    shuffle<<<1, dim3(4, 8, 2)>>>(s, values);
    EXPECT_DONE();
    for (int i = 0; i < 64; ++i) {
      const int source = source_of(s, i % 32);
      const bool takes_part = (s.mask >> source & 1) == (s.mask >> i % 32 & 1);
      EXPECT(!takes_part || values[i] == (i / 32 * 32 + source) * unit);
    }
  }
}

struct Votes {
  unsigned ballot, any, all, match, active;
};

__global__ void vote(unsigned staying, unsigned yes, Votes* votes) {
  const int lane = threadIdx.x;
  if (!(staying >> lane & 1)) return;
  Votes& own = votes[lane];
  own.ballot = __ballot_sync(~0U, yes >> lane & 1);
  own.any = __any_sync(~0U, yes >> lane & 1);
  own.all = __all_sync(~0U, yes >> lane & 1);
  own.match = __match_any_sync(staying, yes >> lane & 1);
  __syncwarp();
  own.active = __activemask();
}

static void check_votes(std::mt19937& random) {
  Votes* votes = managed<Votes>(32);
  for (int trial = 0; trial < 100; ++trial) {
    const int lanes = 1 + random() % 32;
    const unsigned staying = random() >> (32 - lanes);
    const unsigned choices[] = {0, staying, unsigned(random())};
    const unsigned yes = choices[trial % 3];
    vote<<<1, lanes>>>(staying, yes, votes);
    EXPECT_DONE();
    for (int lane = 0; lane < lanes; ++lane) {
      if (!(staying >> lane & 1)) continue;
      const Votes& own = votes[lane];
      EXPECT(own.ballot == (yes & staying) && own.active == staying);
      EXPECT(own.any == (own.ballot != 0) && own.all == (own.ballot == staying));
      EXPECT(own.match == (staying & (yes >> lane & 1 ? yes : ~yes)));
    }
  }
}

// Passes each thread's number round the block, one place for every pair of barriers.
__global__ void rotate(int turns, int* wrong) {
  extern __shared__ int ring[];
  const int size = blockDim.x * blockDim.y * blockDim.z;
  const int t = thread_number();
  int value = t + blockIdx.x;
  for (int turn = 0; turn < turns; ++turn) {
    ring[t] = value;
    __syncthreads();
    value = ring[(t + 1) % size];
    __syncthreads();
  }
  int errors = value != int((t + turns) % size + blockIdx.x);
  errors += __syncthreads_count(t % 3 == 0) != (size + 2) / 3;
  errors += !__syncthreads_or(t == size - 1) + __syncthreads_or(0);
  errors += !__syncthreads_and(1) + __syncthreads_and(t != size / 2);
  atomicAdd(wrong, errors);
}

static void check_barriers(std::mt19937& random) {
  int* wrong = managed<int>(1);
  for (int trial = 0; trial < 40; ++trial) {
    const dim3 block = trial == 0 ? dim3(1024) : dim3(1 + random() % 40, 1 + random() % 8, 1 + random() % 3);
    rotate<<<1 + random() % 4, block, block.x * block.y * block.z * sizeof(int)>>>(random() % 5, wrong);
    EXPECT_DONE();
    EXPECT(*wrong == 0);
  }
}

struct Totals {
  double sum;
  float float_sum;
  unsigned wrapped, bits, finished;
  int largest, smallest, owner, owners, last_blocks;
};

__global__ void tally(Totals* totals) {
  __shared__ int arrived;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0) arrived = 0;
  __syncthreads();
  atomicAdd(&arrived, 1);
  atomicAdd(&totals->sum, double(i));
  atomicInc(&totals->wrapped, 6);
  atomicOr(&totals->bits, 1U << i % 20);
  atomicMax(&totals->largest, i);
  atomicMin(&totals->smallest, -i);
  if (atomicCAS(&totals->owner, 0, i + 1) == 0) atomicAdd(&totals->owners, 1);
  __syncthreads();
  if (threadIdx.x != 0) return;
  atomicAdd(&totals->float_sum, float(arrived));
  __threadfence();
  if (atomicAdd(&totals->finished, 1) == gridDim.x - 1) ++totals->last_blocks;
}

// Long enough for other CPU threads to join in.
static void check_atomics() {
  const int n = 3000 * 100;
  Totals* totals = managed<Totals>(1);
  tally<<<3000, 100>>>(totals);
  EXPECT_DONE();
  EXPECT(totals->sum == n * (n - 1.0) / 2 && totals->float_sum == n && totals->wrapped == n % 7);
  EXPECT(totals->largest == n - 1 && totals->smallest == 1 - n && totals->bits == 0xfffff);
  EXPECT(totals->owners == 1 && totals->last_blocks == 1);
}

__global__ void intrinsics(int* right) {
  *right = __popc(0xf0f0) == 8 && __clz(0) == 32 && __clz(5) == 29 && __ffs(0) == 0 && __ffs(12) == 3 &&
           __brev(6) == 0x60000000 && __umulhi(1U << 31, 6) == 3 && __float_as_uint(1.0F) == 0x3f800000 &&
           min(-1, 2U) == 2 && max(nanf(""), 1.0F) == 1 && min(1.0F, nanf("")) == 1 && rsqrt(4.0) == 0.5 &&
           __frcp_rn(4) == 0.25F && __float2int_rn(2.5F) == 2 && sizeof(sqrt(1.0F)) == sizeof(float);
}

int main() {
  std::mt19937 random(1);
  check_shuffles(random, 1.5F);
  check_shuffles(random, 1 + 1e-12);
  check_shuffles(random, 0x100000001LL);
  check_votes(random);
  check_barriers(random);
  check_atomics();
  int* right = managed<int>(1);
  intrinsics<<<1, 1>>>(right);
  EXPECT_DONE();
  EXPECT(*right);
  puts("all as expected");
}
