// Splits the operands once, in one pass, for the many tiles of the result that will each need them.
//
// A product may run beside this kernel, and take each tile as soon as it is done. So the tiles are made in
// the order of their first use: a group of panels at a time, as many as one strip of the result needs, and
// within a group along the depth. The panels of a and of b take turns, as long as both have some left.
#include "device/grid_sync.h"
#include "gemm/split/fp16_splitter.h"
#include "ptx/dependent_launch.h"

NEEDS(sm_75, float);

__global__ static void __launch_bounds__(split_threads, 4)
    split_operands(Product p, Schedule schedule, bool always_weighted) {
  const SplitOperands split(p, schedule.split);
  const unsigned group = schedule.strip_width() * (split.a_panels == 0 ? 1 : 2);
  const unsigned pairs = min(split.a_panels, split.b_panels), panels = split.a_panels + split.b_panels;
  griddepcontrol_launch_dependents();
#pragma unroll 1
  for (unsigned index = blockIdx.x; index < split.tiles(); index += gridDim.x) {
    const unsigned first = index / (group * split.steps) * group, width = min(group, panels - first);
    const unsigned within = index - first * split.steps, panel = first + within % width,
                   step = within / width;
    const bool of_a = panel < 2 * pairs ? panel % 2 == 0 : split.a_panels > pairs;
    const unsigned line = (panel - min(pairs, (panel + 1) / 2)) * split_lines;
    SplitTile& tile = split.panel_with(of_a, line)[step];
    Splitter<>(p.right(of_a), of_a ? p.m : p.n, p.k, line, step * split_depth).write(tile, always_weighted);
    __syncwarp();
    if (schedule.beside_split && threadIdx.x % warp_size == 0) arrive(&tile.bands_done);
  }
}

void launch_split(const Product& p, const Schedule& schedule, bool always_weighted, cudaStream_t stream) {
  const SplitOperands split(p, schedule.split);
  const size_t sms = device_attribute(cudaDevAttrMultiProcessorCount);
  const size_t blocks = schedule.beside_split ? sms : split.tiles();  // a product leaves room for one an SM
  if (schedule.beside_split)
    CUDA_CHECK(
        cudaMemset2DAsync(&split.b->bands_done, sizeof(SplitTile), 0, sizeof(int), split.tiles(), stream));
  // A product can join a block only if the SM already has its shared memory. Many waves prefer the L1.
  const int percent = blocks <= 4 * sms ? cudaSharedmemCarveoutMaxShared : cudaSharedmemCarveoutDefault;
  CUDA_CHECK(cudaFuncSetAttribute(split_operands, cudaFuncAttributePreferredSharedMemoryCarveout, percent));
  // Unlike a dependent launch, an ordinary one finds the GPU empty, so its blocks spread evenly.
  split_operands<<<blocks, split_threads, 0, stream>>>(p, schedule, always_weighted);
}
