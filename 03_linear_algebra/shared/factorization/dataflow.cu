//      0  2  5  7     Tiles are handed out by ticket, and wait only for lower tickets. Those belong to
//      1  3  9 11     blocks that are running already. So it cannot deadlock, however few blocks the GPU
//      4  8           has room for, and in whatever order it starts them. The square with the pivots comes
//      6 10           first, and then the strips beside it, stage by stage. This is a panel of two stages.
#include <algorithm>
#include <cmath>

#include "device/tuning.h"
#include "ptx/dependent_launch.h"
#include "worker.h"

namespace {

// A solve has no square and one strip. A Cholesky factorization has half a square and no strips.
template <Kind kind>
struct Order {
  static constexpr int sides = kind == Kind::lu ? 2 : 1;
  int stages, square;  // in tiles a side
  int strips;          // tiles in each stage
  int tasks;

  explicit Order(Extent extent)
      : stages(ceil_div(extent.steps, tile_size)),
        square(kind == Kind::solve ? 0 : stages),
        strips(sides * (ceil_div(extent.rows, tile_size) - square)),
        tasks(square + sides * square * (square - 1) / 2 + stages * strips) {}

  __host__ __device__ int in_square(int stage) const { return sides * (square - stage - 1) + 1; }

  __device__ TileTask task(int ticket) const {
    for (int k = 0; k < square; ticket -= in_square(k++)) {
      if (ticket >= in_square(k)) continue;
      const int line = k + (ticket + sides - 1) / sides;
      return ticket % sides == 1 ? TileTask{line, k, k} : TileTask{k, line, k};
    }
    const int k = ticket / strips, line = square + ticket % strips / sides;
    return ticket % sides == 0 ? TileTask{line, k, k} : TileTask{k, line, k};
  }
};

// Two blocks of a solve fit into the registers that one of Cholesky leaves.
template <Kind kind>
__global__ void __launch_bounds__(tile_threads, sizeof(ValueOf<kind>) == 8 ? 2 : 4)
    work_on_tiles(TileJob<kind> job, PackedFactor<ValueOf<kind>> lefts, PackedFactor<ValueOf<kind>> rights,
                  Order<kind> order, unsigned* last_ticket) {
  __shared__ typename TileWorker<kind>::Shared shared;
  if (kind == Kind::cholesky) griddepcontrol_launch_dependents();
  for (int ticket = 0; (ticket = take_ticket(last_ticket) + 1) < order.tasks;)
    TileWorker<kind>(job, lefts, rights, order.task(ticket), shared).run();

  // What follows a solve may count on the factorization beside it having ended too.
  if (kind == Kind::solve) griddepcontrol_wait();
}

// A job's memory: the last ticket, which the sentinel makes -1, and then the packed factors that the job
// fills. The second is LU's U, or Cholesky's R rounded to `real`. Nobody reads the last stage of a solve.
template <Kind kind>
struct Layout {
  PackedFactor<ValueOf<kind>> first;
  PackedFactor<real> second;
  size_t bytes = 256;

  Layout(Extent extent, char* memory) {
    const int stages = ceil_div(extent.steps, tile_size) - (kind == Kind::solve ? 1 : 0);
    const auto place = [&](auto& factor) {
      factor = {reinterpret_cast<decltype(factor.values)>(memory + bytes), stages, kind != Kind::solve};
      bytes += factor.start_of(ceil_div(extent.rows, tile_size)) * sizeof *factor.values;
    };
    place(first);
    if (kind != Kind::solve) place(second);
  }
};

}  // namespace

template <Kind kind>
Dataflow<kind>::Dataflow(Setup& setup, std::initializer_list<Extent> largest) {
  size_t bytes = 0;
  for (const Extent extent : largest) bytes = std::max(bytes, Layout<kind>(extent, nullptr).bytes);
  memory_ = setup.scratch<char>(bytes);

  // Two kernels can share an SM only if they divide it between shared memory and L1 cache in the same way.
  if (kind != Kind::lu)
    CUDA_CHECK(cudaFuncSetAttribute(work_on_tiles<kind>, cudaFuncAttributePreferredSharedMemoryCarveout,
                                    cudaSharedmemCarveoutMaxShared));
}

template <Kind kind>
void Dataflow<kind>::clear(Extent extent, cudaStream_t stream) const {
  CUDA_CHECK(cudaMemsetAsync(memory_, sentinel & 0xff, Layout<kind>(extent, memory_).bytes, stream));
}

template <Kind kind>
PackedFactor<real> Dataflow<kind>::launch(TileJob<kind> job, cudaStream_t stream) const {
  const Extent extent{job.output.rows, job.steps};
  const Layout<kind> layout(extent, memory_);
  if (kind != Kind::solve) job.r = layout.second;
  auto rights = layout.first;
  if constexpr (kind != Kind::cholesky) rights = job.r;

  // Blocks that share an SM hide each other's waits, but slow down the one that everybody is waiting for. So
  // an SM gets more than one only if a few stages have that many tiles.
  const Order<kind> order(extent);
  const int sms = device_attribute(cudaDevAttrMultiProcessorCount);
  const char* const stages_at_once[] = {"lu.stages_at_once", "cholesky.stages_at_once",
                                        "solve.stages_at_once"};
  const double tiles = (order.strips + order.in_square(0)) * tuned(stages_at_once[static_cast<int>(kind)]);
  const int blocks = std::min({order.tasks, std::max(1, static_cast<int>(std::lround(tiles / sms))) * sms,
                               Setup::resident_blocks(work_on_tiles<kind>, tile_threads)});
  launch_dependent(work_on_tiles<kind>, blocks, tile_threads, 0, stream, job, layout.first, rights, order,
                   reinterpret_cast<unsigned*>(memory_));
  return job.r;
}

template class Dataflow<Kind::lu>;
template class Dataflow<Kind::cholesky>;
template class Dataflow<Kind::solve>;
