#include "gemm/scheduler/plan.h"

#include <algorithm>
#include <cmath>

#include "device/vec.h"
#include "gemm/split/fp16_format.h"

namespace {

// The costs that all kernels share.
struct CommonCosts {
  const double& launch_gap_us = tuned("gemm.launch_gap_us");  // where dependent launches are not to be had
  const double& part_share = tuned("gemm.part_share");  // of task_us, when a task only leaves partial sums
  const double& uneven_share = tuned("gemm.uneven_share");  // of a tile, which an unlucky SM gets on top
  const double& piled_share = tuned("gemm.piled_share");    // of its free places, which the first SM fills
  const double& straddling_share = tuned("gemm.straddling_share");  // of awkward_us
  const double& sm_75_factor = tuned("gemm.sm_75_factor");  // its mma instructions have half the depth
  const double& cluster_sum_us = tuned("gemm.cluster_sum_us");
  const double& add_parts_us = tuned("gemm.add_parts.start_us");
  const double& part_us = tuned("gemm.add_parts.part_us");
  const double& read_tile_us = tuned("gemm.add_parts.read_tile_us");  // for one SM and 128x128 values
  const double& write_tile_us = tuned("gemm.add_parts.write_tile_us");
  const double& split_tile_us = tuned("gemm.split.tile_us");  // for one SM
  const double& beside_us = tuned("gemm.split.beside_us");
  const double& split_b_us = tuned("gemm.split.step_of_b_us");
  const double& read_mb_us = tuned("gemm.memory.read_mb_us");
  const double& write_mb_us = tuned("gemm.memory.write_mb_us");
  double cache_bytes = device_attribute(cudaDevAttrL2CacheSize);

  double launch_us() const { return BUILD_ARCH >= 90 ? 0 : launch_gap_us; }
};

const CommonCosts& common() {
  static const CommonCosts costs{};
  return costs;
}

// An operand loads more slowly if it must come a value at a time, and if its rows straddle cache lines.
double awkwardness(const Product& p, Method method) {
  const auto by_values = [&](const Operand& operand) {
    return operand.adjustments != nullptr ||
           (loads_vecs(method, operand.lines_are_rows) && operand.stride % vec_size != 0);
  };
  const auto straddles = [](const Operand& operand) { return operand.stride * sizeof(real) % 128 != 0; };
  const double share = common().straddling_share;
  return (1 - share) * (by_values(p.a) || by_values(p.b)) + share * (straddles(p.a) + straddles(p.b)) / 2;
}

double products_us(const Product& p, const Candidate& c, const Schedule& s) {
  const CommonCosts& all = common();
  const double step_us = c.step_us * (BUILD_ARCH == 75 && c.kernel.splits() ? all.sm_75_factor : 1) +
                         c.awkward_us * awkwardness(p, c.kernel.method);
  const int blocks = c.kernel.blocks_per_sm, places = c.sms * blocks;
  // The busiest SM decides. A wave that follows another, and is not full, piles up on the first to be free.
  const auto time_of = [&](int tasks, double steps, double writing, bool follows = false) {
    const int per_sm = ceil_div(tasks, c.sms), in_last = per_sm % blocks;
    const double piled =
        in_last > 0 && (follows || tasks > places) ? all.piled_share * (blocks - in_last) : 0;
    return ((per_sm + piled) * step_us + (in_last == 1 ? c.alone_us : 0)) * steps * p.terms() +
           per_sm * c.task_us * writing;
  };
  const int sides = s.triangle ? 2 : 1;
  const int depth = c.kernel.step_depth,
            trimmed = c.kernel.trims_last_step ? (depth - p.k % depth) % depth : 0;
  double us = c.start_us + time_of(s.whole_tiles, s.steps - 1.0 * trimmed / depth, sides);
  if (s.fine.tiles == 0) return us;
  // If whole tiles start together with a part for every SM, some SM often gets one whole tile too many.
  if (s.whole_tiles > 0 && s.whole_tiles < places && s.fine.pieces() >= c.sms)
    us += all.uneven_share * c.step_us * s.steps * p.terms();

  // Someone has to add up the parts: a cluster, or one more launch.
  if (s.in_clusters) return us + time_of(s.fine.pieces(), s.fine.boundary(1), 1) + all.cluster_sum_us;
  const double size = (s.tile_rows / 128.0) * (s.tile_columns / 128.0);
  us += time_of(s.coarse.pieces(), s.coarse.boundary(1), all.part_share) +
        time_of(s.fine.pieces(), s.fine.boundary(1), all.part_share,
                s.coarse.tiles > 0 || s.whole_tiles >= places);
  for (const Cut& cut : {s.coarse, s.fine})
    us += cut.tiles * size / c.sms * (all.read_tile_us * cut.parts + all.write_tile_us * sides);
  return us + all.launch_us() + all.add_parts_us + all.part_us * s.fine.parts;
}

Plan with_splitting(const Product& p, const Candidate& c, Plan plan) {
  const CommonCosts& all = common();
  if (c.kernel.method == Method::split_b_at_start)
    plan.microseconds += all.split_b_us * ceil_div(p.k, split_depth);
  if (c.kernel.method != Method::split_beforehand) return plan;
  // Beyond the L2 cache, the split operands come back from memory, which a thin product has to wait for.
  const SplitOperands split(p);
  const double read = static_cast<double>(split.bytes()), written = 1.0 * p.m * p.n * sizeof(real);
  const double memory =
      read > all.cache_bytes ? (read * all.read_mb_us + written * all.write_mb_us) / 1e6 : 0;
  const double alone = all.split_tile_us * std::max(1.0, static_cast<double>(split.tiles()) / c.sms);
  // Beside a product the split is over twice as slow, and still costs about half of its own time.
  const double beside = all.beside_us + alone / 2;
  plan.schedule.beside_split = c.kernel.follows_split && plan.schedule.whole_tiles > 0 &&
                               plan.microseconds > 2.5 * alone && beside < alone;
  plan.microseconds =
      all.launch_us() + (plan.schedule.beside_split ? beside : alone) + std::max(plan.microseconds, memory);
  return plan;
}

Schedule uncut(const Product& p, const ProductKernel& kernel, bool triangle) {
  const int rows = kernel.tile_rows, columns = kernel.tile_columns;
  const int down = (p.m - 1) / rows + 1, across = ceil_div(p.n, columns);  // ceil_div could overflow with m
  const int tiles = triangle ? down * (down + 1) / 2 * (rows / columns) : down * across;
  return {rows, columns, down, across, triangle, ceil_div(p.k, kernel.step_depth), tiles};
}

}  // namespace

Candidate::Candidate(const ProductKernel& product_kernel, ProductKernel::Function function)
    : kernel(product_kernel) {
  Setup::allow_shared(function, max(kernel.shared_bytes, sm_shared_bytes / 2));
#if BUILD_ARCH >= 90
  // A cluster must fit in one of the GPU's groups of SMs, which leaves a few SMs in each group unused. The
  // groups differ even between cards of one model, so ask.
  for (unsigned size = 2; kernel.adds_in_clusters && size < most_clusters.size(); ++size) {
    cudaLaunchAttribute cluster{};
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {size, 1, 1};
    const cudaLaunchConfig_t config{size,    kernel.threads, static_cast<size_t>(kernel.shared_bytes),
                                    nullptr, &cluster,       1};
    CUDA_CHECK(cudaOccupancyMaxActiveClusters(&most_clusters[size], function, &config));
  }
#endif
}

Plan plan_product(const Product& p, const Candidate& c, const Product* beside) {
  Schedule s = uncut(p, c.kernel, p.is_symmetric());
  if (beside != nullptr) {
    Schedule both = uncut(*beside, c.kernel, beside->is_symmetric());
    s.tasks_beside = both.whole_tiles;
    both.whole_tiles += s.whole_tiles;
    both.steps = max(both.steps, s.steps);
    return {&c, s, c.kernel.splits_ahead() ? INFINITY : products_us(p, c, both)};
  }
  Plan best{&c, s, products_us(p, c, s)};
  const auto consider = [&](const Schedule& other) {
    if (const double us = products_us(p, c, other); us < best.microseconds) best = {&c, other, us};
  };
  // With few tiles, all of a square is quicker than a triangle and its mirror image. But split values would
  // not give the same bits on both sides.
  if (p.symmetry == Symmetry::own && !c.kernel.splits()) consider(uncut(p, c.kernel, false));

  const int tiles = s.whole_tiles, places = c.sms * c.kernel.blocks_per_sm;
  const int most_pieces = min(2 * places, partial_sums_size(c.sms) / (s.tile_rows * s.tile_columns));
  const auto cut = [&](int count, int parts) {
    return Cut{count, parts, 1U * s.steps / parts, 1U * s.steps % parts};
  };
  const auto cut_the_rest = [&](int whole_tiles, Cut coarse) {
    s.whole_tiles = whole_tiles;
    s.coarse = coarse;
    const int rest = tiles - whole_tiles - coarse.tiles;
    // Each turn has the fewest parts that make the longest one shorter.
    for (int longest = s.steps; longest > 1 && rest > 0; longest = s.fine.boundary(1)) {
      s.fine = cut(rest, ceil_div(s.steps, longest - 1));
      if (s.fine.parts > (most_pieces - coarse.pieces()) / rest) break;
      s.in_clusters = false;
      consider(s);
      s.in_clusters = rest == tiles && s.fine.parts < static_cast<int>(c.most_clusters.size()) &&
                      tiles <= c.most_clusters[s.fine.parts];
      if (s.in_clusters) consider(s);
    }
  };
  const int last_wave = tiles % places;
  if (last_wave > 0 && c.kernel.method != Method::split_b_at_start) {
    // Cut the tiles of the last wave, or only those that are left when every SM has the same number.
    cut_the_rest(tiles - last_wave, {});
    if (last_wave > c.sms) cut_the_rest(tiles - tiles % c.sms, {});
    // 104 tiles in 4 parts are a few too many for 396 places. But 99 fill them, and 5 soon follow. After
    // several waves, that would gain less than it costs.
    const int parts = ceil_div(places, last_wave);
    if (parts <= s.steps && tiles < 2 * places) cut_the_rest(tiles - last_wave, cut(places / parts, parts));
  }
  return with_splitting(p, c, best);
}
