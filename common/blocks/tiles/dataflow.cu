//      0  2  4  6     Tiles are handed out by ticket, in this order, and wait only for lower tickets.
//      1  7  9 11     Those belong to blocks that are running already. So it cannot deadlock, however
//      3  8 12 14     few blocks the GPU has room for, and in whatever order it starts them.
//      5 10 13 15
#include "blocks/tiles/worker.h"

namespace {

template <Kind kind>
__host__ __device__ int tasks_in_stage(int tiles_down, int stage) {
  if (kind == Kind::solve) return tiles_down;
  return kind == Kind::lu ? 2 * (tiles_down - stage) - 1 : tiles_down - stage;
}

template <Kind kind>
__device__ TileTask task_of(int ticket, int tiles_down) {
  int k = 0;
  for (; ticket >= tasks_in_stage<kind>(tiles_down, k); ++k) ticket -= tasks_in_stage<kind>(tiles_down, k);
  if (kind == Kind::solve) return {ticket, k, k};
  if (kind == Kind::cholesky) return {k, k + ticket, k};
  return ticket % 2 == 1 ? TileTask{k + ticket / 2 + 1, k, k} : TileTask{k, k + ticket / 2, k};
}

template <Kind kind, class T>
__global__ void __launch_bounds__(tile_block, sizeof(T) == 4 ? 3 : 2)
    work_on_tiles(TileJob<T> job, int tasks, int* last_ticket) {
  __shared__ typename TileWorker<kind, T>::Shared shared;
  __shared__ int ticket;
  for (;;) {
    if (threadIdx.x == 0) ticket = atomicAdd(last_ticket, 1) + 1;
    __syncthreads();
    if (ticket >= tasks) return;
    TileWorker<kind, T>(job, task_of<kind>(ticket, ceil_div(job.rows, tile_size)), shared).run();
  }
}

// A job's memory has the last ticket, which is -1 when wiped, and then the boards that the job fills.
constexpr int ticket_room = 64;

template <Kind kind, class T>
Board<T> board_at(T* values, Extent extent) {
  return {values, ceil_div(extent.rows, tile_size), kind != Kind::solve};
}

template <Kind kind, class T>
size_t board_size(Extent extent) {
  const int unread_stages = kind == Kind::solve ? 1 : 0;
  return board_at<kind, T>(nullptr, extent).size(ceil_div(extent.steps, tile_size) - unread_stages);
}

template <Kind kind, class T>
size_t memory_size(Extent extent) {
  return ticket_room + (kind == Kind::solve ? 1 : 2) * board_size<kind, T>(extent);
}

}  // namespace

template <Kind kind, class T>
Dataflow<kind, T>::Dataflow(Setup& setup, std::initializer_list<Extent> largest)
    : sms_(device_attribute(cudaDevAttrMultiProcessorCount)),
      most_blocks_(Setup::resident_blocks(work_on_tiles<kind, T>, tile_block)) {
  size_t size = 0;
  for (const Extent extent : largest) {
    if (memory_size<kind, T>(extent) > size) size = memory_size<kind, T>(extent);
  }
  memory_ = setup.scratch<T>(size);
}

template <Kind kind, class T>
void Dataflow<kind, T>::wipe(Extent extent, cudaStream_t stream) const {
  CUDA_CHECK(cudaMemsetAsync(memory_, wiped & 0xff, sizeof(T) * memory_size<kind, T>(extent), stream));
}

template <Kind kind, class T>
Board<T> Dataflow<kind, T>::run(TileJob<T> job, cudaStream_t stream) const {
  T* const first = memory_ + ticket_room;
  job.boards[left] = board_at<kind>(first, job);
  if (kind != Kind::solve) job.boards[right] = board_at<kind>(first + board_size<kind, T>(job), job);

  // Work is counted in products of two tiles. A tile's own steps take about as long as two.
  const int stages = ceil_div(job.steps, tile_size);
  int tasks = 0;
  double work = 0;
  for (int k = 0; k < stages; ++k) {
    const int count = tasks_in_stage<kind>(ceil_div(job.rows, tile_size), k);
    tasks += count;
    work += count * (k + 2.0);
  }
  // Blocks that share an SM hide each other's waits, but slow down the one that everybody is waiting for. So
  // each has an SM to itself if that is enough to keep up with the pivots.
  const bool keeps_up = kind != Kind::solve && work < 3.5 * sms_ * stages;
  const int blocks = min(tasks, keeps_up ? sms_ : most_blocks_);
  work_on_tiles<kind, T><<<blocks, tile_block, 0, stream>>>(job, tasks, reinterpret_cast<int*>(memory_));
  return job.boards[left];
}

template class Dataflow<Kind::lu, real>;
template class Dataflow<Kind::cholesky, double>;
template class Dataflow<Kind::solve, real>;
