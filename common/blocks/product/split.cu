// Splits the operands once, in one pass, for the many tiles that will each need them.
#include "blocks/product/split.h"

#include "blocks/early_launch.h"

NEEDS(sm_80, float);

__global__ static void __launch_bounds__(split_threads)
    split_operands(Product p, SplitOperands split, int a_blocks) {
  const bool is_a = static_cast<int>(blockIdx.x) < a_blocks;
  const Operand operand = is_a ? Operand(p.a) : Operand(p.b);
  const int lines = is_a ? p.m : p.n, index = blockIdx.x - (is_a ? 0 : a_blocks);

  // Neighbouring blocks read neighbouring memory.
  const int groups = (lines - 1) / split_lines + 1;
  const int line = split_lines * (operand.lines_are_rows ? index / split.steps : index % groups);
  const int step = operand.lines_are_rows ? index % split.steps : index / groups;
  wait_for_earlier_kernels();
  let_next_kernel_start();
  Splitter<>(operand, lines, p.k, line, step * split_depth)
      .write(split.from(is_a ? split.a : split.b, line)[step]);
}

SplitOperands launch_split(const Product& p, const Resources& with) {
  const SplitSizes sizes(p);
  auto* const first = reinterpret_cast<SplitBlock*>(with.split);
  const SplitOperands split{first, first + sizes.a_blocks, ceil_div(p.k, split_depth)};
  launch_early(split_operands, sizes.blocks(), split_threads, 0, with.stream, p, split,
               static_cast<int>(sizes.a_blocks));
  return split;
}
