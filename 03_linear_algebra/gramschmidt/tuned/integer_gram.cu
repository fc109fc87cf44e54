// A kernel for each of the four steps in integer_gram.h. The product is built like gemm/8_tma.cu.
#include "integer_gram.h"

#include "device/vec.h"
#include "device/warp.h"
#include "ptx/dependent_launch.h"
#include "ptx/fence.h"
#include "ptx/tma.h"
#include "ptx/wgmma.h"
#include "remainders.h"

NEEDS(sm_90a, float);

namespace {

constexpr int part_rows = 16384;
constexpr double scaled_length = 0x1p31 - 1;

// A tile of the result is 128 by 256, and a step takes 128 rows of P. A piece is 16 bytes.
constexpr int tile_rows = 128, tile_columns = 256, depth = 128, line_pieces = depth / 16;
constexpr int consumers = 2 * warpgroup_threads, fragments = tile_columns / 8;
constexpr int tile_pieces = tile_rows * tile_columns / 16;

__host__ __device__ Submatrix<const float> part_of(Submatrix<const float> p, int index) {
  return {&p.at(index * part_rows, 0), p.stride, min(part_rows, p.rows - index * part_rows), p.columns};
}

struct Shape {
  int across, steps;

  Shape(int rows, int columns) : across(ceil_div(columns, tile_columns)), steps(ceil_div(rows, depth)) {}

  int width() const { return across * tile_columns; }

  // Only the tiles that reach the diagonal or lie above it. They are numbered column by column.
  __host__ __device__ int tiles() const { return across * (across + 1); }

  __device__ static int2 corner(int tile) {
    int column = 0;
    while (tile >= 2 * (column + 1)) tile -= 2 * ++column;
    return {column * tile_columns, tile * tile_rows};
  }

  // The operands are [modulus][step][column of P][128 bytes], swizzled as the tensor cores want them.
  __host__ __device__ size_t lines_of(int m, int step) const {
    return (static_cast<size_t>(m) * steps + step) * across * tile_columns * line_pieces;
  }
};

// The integers must keep 20 bits of a column's typical value: the geometric mean of those that are not zero.
constexpr float least_typical_share = 0x1p-11F;

// A block takes 32 columns of one part.
__global__ void __launch_bounds__(1024)
    measure_columns(Submatrix<const float> p, double* lengths, int* accepted) {
  struct Sums {
    double squares;
    int exponents, count;
  };
  __shared__ Sums of_thread[warp_size][warp_size + 1];
  griddepcontrol_launch_dependents();
  p = part_of(p, blockIdx.y);
  const int x = threadIdx.x, y = threadIdx.y, first = blockIdx.x * warp_size;
  Sums sums{};
  for (int top = y; top < p.rows; top += 16 * warp_size) {
    float values[16];
#pragma unroll
    for (int k = 0; k < 16; ++k)
      values[k] = p.has(top + k * warp_size, first + x) ? p.at(top + k * warp_size, first + x) : 0;
#pragma unroll
    for (const float value : values) {
      sums.squares += double{value} * value;
      sums.exponents += __float_as_int(fabsf(value)) >> 23;
      sums.count += value != 0;
    }
  }
  of_thread[y][x] = sums;
  __syncthreads();

  sums = of_thread[x][y];
  const double length = sqrt(warp_sum(sums.squares));
  const float typical = exp2f(1.0F * warp_sum(sums.exponents) / max(1, warp_sum(sums.count)) - 127);
  if (x > 0) return;
  lengths[blockIdx.y * gridDim.x * warp_size + first + y] = length;
  if (typical < least_typical_share * length) atomicExch(accepted, 0);
}

// Waits for the kernels before this one, and says whether they left it anything to do.
__device__ bool may_start(const int* accepted) {
  griddepcontrol_wait();
  griddepcontrol_launch_dependents();
  return *accepted != 0;
}

// A thread takes 16 values of a column, which make one piece for each modulus. A warp has 4 pieces of 8
// columns, so that both its loads and its stores are whole sectors.
__global__ void __launch_bounds__(256) take_remainders(const int* accepted, Submatrix<const float> p,
                                                       Shape shape, const double* lengths, uint4* operands) {
  const int j = blockIdx.x * 32 + threadIdx.x / 64 * 8 + threadIdx.x % 8, piece = threadIdx.x / 8 % 8;
  const int top = blockIdx.y * depth + piece * 16;
  float values[16];
#pragma unroll
  for (int e = 0; e < 16; ++e) values[e] = p.has(top + e, j) ? p.at(top + e, j) : 0;
  if (!may_start(accepted)) return;

  // Adding 2^52 rounds to an integer, and leaves it in the double's lower half.
  const double scale = lengths[j] > 0 ? scaled_length / lengths[j] : 0;
  unsigned biased[16];
#pragma unroll
  for (int e = 0; e < 16; ++e) biased[e] = __double2loint(fma(double{values[e]}, scale, 0x1p52 + 0x1p31));
  for_each_modulus([&](int m, const Modulus& modulus) {
    operands[shape.lines_of(m, blockIdx.y) + swizzled(j, piece)] =
        pack_bytes([&](int e) { return modulus.of_biased(biased[e]); });
  });
}

constexpr int stages = 4;

struct Shared {
  struct alignas(1024) {
    uint4 a[tile_rows * line_pieces], b[tile_columns * line_pieces];
  } ring[stages];
  Mbarrier full[stages], empty[stages];
};

// A task is one tile for one modulus. `round` counts the block's steps over all its tasks.
__device__ void produce(Shared& shared, Shape shape, const uint4* operands) {
  unsigned round = 0;
  for (int task = blockIdx.x; task < moduli * shape.tiles(); task += gridDim.x) {
    const int2 corner = shape.corner(task % shape.tiles());
    for (int step = 0; step < shape.steps; ++step, ++round) {
      auto& stage = shared.ring[round % stages];
      Mbarrier& full = shared.full[round % stages];
      const uint4* const lines = operands + shape.lines_of(task / shape.tiles(), step);
      mbarrier_wait_parity(shared.empty[round % stages], round / stages % 2 ^ 1);
      mbarrier_arrive_expect_tx(full, sizeof stage);
      cp_async_bulk(stage.a, lines + corner.y * line_pieces, sizeof stage.a, full);
      cp_async_bulk(stage.b, lines + corner.x * line_pieces, sizeof stage.b, full);
    }
  }
}

// The remainders of the sums are stored as they lie in the registers: [task][piece][thread].
__device__ void consume(Shared& shared, Shape shape, uint4* products) {
  const int first_line = __shfl_sync(all_lanes, threadIdx.x / warpgroup_threads, 0) * 64;
  unsigned round = 0, sums[fragments][4] = {};
  for (int task = blockIdx.x; task < moduli * shape.tiles(); task += gridDim.x) {
    for (int step = 0; step < shape.steps; ++step, ++round) {
      const auto& stage = shared.ring[round % stages];
      mbarrier_wait_parity(shared.full[round % stages], round / stages % 2);
      wgmma_fence(sums);
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        wgmma_u8(sums, wgmma_descriptor(&stage.a[first_line * line_pieces], k), wgmma_descriptor(stage.b, k),
                 step + k > 0);
      }
      wgmma_commit_group();
      wgmma_wait_group<1>(sums);
      if (step > 0) mbarrier_arrive(shared.empty[(round - 1) % stages]);
    }
    wgmma_wait_group(sums);
    mbarrier_arrive(shared.empty[(round - 1) % stages]);

    Modulus mine(0);
    for_each_modulus([&](int m, const Modulus& modulus) {
      if (m == task / shape.tiles()) mine = modulus;
    });
#pragma unroll
    for (int piece = 0; piece < fragments / 4; ++piece) {
      products[static_cast<size_t>(task) * tile_pieces + piece * consumers + threadIdx.x] =
          pack_bytes([&](int e) { return mine.of_biased(sums[4 * piece + e / 4][e % 4] + (1U << 31)); });
    }
  }
}

__global__ void __launch_bounds__(consumers + warp_size, 1)
    multiply_remainders(const int* accepted, Shape shape, const uint4* operands, uint4* products) {
  extern __shared__ Shared memory[];
  Shared& shared = memory[0];
  if (threadIdx.x < stages) {
    mbarrier_init(shared.full[threadIdx.x], 1);
    mbarrier_init(shared.empty[threadIdx.x], consumers);
    fence_proxy_async();
  }
  __syncthreads();
  if (!may_start(accepted)) return;
  if (threadIdx.x < consumers) consume(shared, shape, products);
  if (threadIdx.x == consumers) produce(shared, shape, operands);
}

// A thread takes one piece of a consumer's sums: four fragments side by side (see ptx/mma.h).
__global__ void __launch_bounds__(consumers)
    join_remainders(const int* accepted, Shape shape, const uint4* products, const double* lengths,
                    Submatrix<double> gram, bool add) {
  const int2 corner = shape.corner(blockIdx.x);
  const int top = corner.y + threadIdx.x / warp_size * 16 + threadIdx.x % warp_size / 4;
  const int left = corner.x + blockIdx.y * 32 + threadIdx.x % 4 * 2;
  if (!may_start(accepted)) return;
  uint4 pieces[moduli];
#pragma unroll
  for (int m = 0; m < moduli; ++m) {
    const size_t task = m * shape.tiles() + blockIdx.x;
    pieces[m] = products[task * tile_pieces + blockIdx.y * consumers + threadIdx.x];
  }
  const bool aligned = rows_are_aligned<2>(gram.corner, gram.stride);
#pragma unroll
  for (int e = 0; e < 16; e += 2) {
    const int i = top + e / 2 % 2 * 8, j = left + e / 4 * 8, count = i < gram.rows ? gram.columns - j : 0;
    Vec<double, 2> pair = load_ragged<2>(&gram.at(i, j), add ? count : 0, aligned);
#pragma unroll
    for (int c = 0; c < 2; ++c) {
      const double units = lengths[i] * lengths[j + c] * (1 / (scaled_length * scaled_length));
      pair[c] += units * from_remainders([&](int m) { return byte_of(pieces[m], e + c); });
    }
    store_ragged(&gram.at(i, j), pair, count, aligned);
  }
}

}  // namespace

IntegerGram::IntegerGram(Setup& setup, int rows, int columns) {
  const Shape shape(min(rows, part_rows), columns);
  accepted_ = setup.scratch<int>(1);
  lengths_ = setup.scratch<double>(static_cast<size_t>(ceil_div(rows, part_rows)) * shape.width());
  operands_ = setup.scratch<uint4>(shape.lines_of(moduli, 0));
  products_ = setup.scratch<uint4>(static_cast<size_t>(moduli) * shape.tiles() * tile_pieces);
  Setup::allow_shared(multiply_remainders, sizeof(Shared));
}

const int* IntegerGram::compute(Submatrix<const real> p, double* gram, cudaStream_t stream) const {
  const int n = p.columns, width = Shape(p.rows, n).width(), parts = ceil_div(p.rows, part_rows);
  const int sms = device_attribute(cudaDevAttrMultiProcessorCount);
  CUDA_CHECK(cudaMemsetAsync(accepted_, 1, sizeof(int), stream));
  measure_columns<<<dim3(width / warp_size, parts), dim3(warp_size, warp_size), 0, stream>>>(p, lengths_,
                                                                                             accepted_);
  for (int index = 0; index < parts; ++index) {
    const Submatrix<const real> part = part_of(p, index);
    const Shape shape(part.rows, n);
    const double* const lengths = lengths_ + static_cast<size_t>(index) * width;
    launch_dependent(take_remainders, dim3(width / warp_size, shape.steps), 256, 0, stream, accepted_, part,
                     shape, lengths, operands_);
    launch_dependent(multiply_remainders, min(sms, moduli * shape.tiles()), consumers + warp_size,
                     sizeof(Shared), stream, accepted_, shape, operands_, products_);
    launch_dependent(join_remainders, dim3(shape.tiles(), fragments / 4), consumers, 0, stream, accepted_,
                     shape, products_, lengths, Submatrix<double>{gram, n, n, n}, index > 0);
  }
  return accepted_;
}
