#include "emulator/execute/access.h"

#include <atomic>

#include "emulator/execute/linker.h"
#include "emulator/schedule/faults.h"

namespace emulator::machine {
namespace {

// Addresses [begin, begin + size) of one array or space.
struct Extent {
  uint64_t begin = 0, size = 0;
  char* host = nullptr;
  size_t lane_stride = 0;  // each lane has its own local memory

  bool holds(uint64_t address, size_t bytes) const {
    return bytes <= size && address - begin <= size - bytes;
  }
};

Space actual_space(Space space, uint64_t address) {
  return space == Space::generic ? space_of(address) : space;
}

// An address in a narrow register, or in shared memory, wraps around at 32 bits.
inline uint64_t address_in(const Warp& warp, Slot address, const Reference& reference, int lane) {
  const bool wide = (address & wide_slot) != 0 && reference.space != Space::shared;
  return low_bits(warp.get(address, lane) + reference.offset, wide ? 64 : 32);
}

// The extent that an address is in, or is nearest to.
inline Extent extent_of(Warp& warp, Space named, uint64_t address, unsigned site) {
  const Space space = actual_space(named, address);
  const uint64_t window = named == Space::generic ? window_of(space) : 0;
  const Block& block = *warp.block;
  if (space < Space::shared) {
    const Region& region = block.regions->find(site, address);
    if (space == Space::constant && !region.is_constant) return {};  // or ld.const would read it uncounted
    return {region.begin, region.end - region.begin, region.host};
  }
  if (space == Space::shared) {
    const unsigned rank = rank_of(warp, address);
    if (rank >= block.cluster->blocks.size()) return {};
    const Region& region = block.cluster->blocks[rank].shared_region;
    return {address - low_bits(address, events::rank_shift) + region.begin, region.end - region.begin,
            region.host};
  }
  if (space == Space::local)
    return {window, warp.frame().local_end(), warp.local_memory(0), warp.local_stride()};
  const Launch& launch = block.grid->launch;
  return {window, launch.kernel->parameter_bytes, static_cast<char*>(const_cast<void*>(launch.parameters))};
}

std::string describe_access(Action action, size_t bytes) {
  const char* verb = action == Action::load    ? "read "
                     : action == Action::store ? "wrote "
                                               : "atomically updated ";
  return verb + std::to_string(bytes) + (bytes == 1 ? " byte" : " bytes");
}

std::string describe_stray(Space space, uint64_t address, const Extent& extent) {
  if (space < Space::shared) return " at an illegal address, " + describe_address(address);
  const int64_t offset =
      space == Space::shared ? int32_t(address - extent.begin) : int64_t(address - extent.begin);
  if (space == Space::shared && extent.host == nullptr) return " far outside its block's shared memory";
  const char* what = space == Space::shared  ? " of its block's shared memory"
                     : space == Space::local ? " of its local memory"
                                             : " of the kernel's parameters";
  return " at offset " + std::to_string(offset) + what + ", which has " + std::to_string(extent.size) +
         " bytes";
}

// A generic access is reported once for each space that it reaches. False if the observer found a fault.
bool observe(Warp& warp, const uint64_t (&addresses)[warp_size], const Reference& reference, Mask lanes,
             const void* stored) {
  uint64_t observed[warp_size] = {};
  Mask global = 0, shared = 0;
  for (const int lane : each(lanes)) {
    const Space space = actual_space(reference.space, addresses[lane]);
    observed[lane] = space == Space::shared ? as_observed(warp, addresses[lane]) : addresses[lane];
    if (space == Space::global) global |= lane_bit.of[lane];
    if (space == Space::shared) shared |= lane_bit.of[lane];
  }
  events::Access access{
      events::Space::global, reference.action,      reference.bytes,       observed, stored, reference.order,
      reference.scope,       reference.conditional, reference.asynchronous};
  if (global != 0 && !warp.observer->access(warp.step(global), access)) return false;
  access.space = events::Space::shared;
  return shared == 0 || warp.observer->access(warp.step(shared), access);
}

// Nearly always all lanes are in the extent of the first, the leader. False if they are not, or are
// misaligned.
template <class Word>
inline bool locate_together(const void* row, Mask lanes, const Extent& extent, uint64_t leader,
                            unsigned bytes, Places& places) {
  const Word* bases = static_cast<const Word*>(row);
  const Word leaders_base = bases[first_lane(lanes)];
  Word blended[warp_size];
  if (lanes != all_lanes) {
    FOR_ALL_LANES(lane) {
      const Word idle = -Word((lanes & lane_bit.of[lane]) == 0);
      blended[lane] = (bases[lane] & ~idle) | (leaders_base & idle);
    }
    bases = blended;
  }
  // For an address outside the extent, either its offset or the room after it is negative.
  const Word start = leaders_base - (leader - extent.begin), last = extent.size - bytes;
  const auto host = reinterpret_cast<uintptr_t>(extent.host);
  auto* to = reinterpret_cast<uintptr_t*>(places);
  Word signs = 0, differences = 0;
  FOR_ALL_LANES(lane) {
    const Word offset = bases[lane] - start;
    signs |= offset | (last - offset);
    differences |= bases[lane] ^ leaders_base;
    to[lane] = host + offset;
  }
  for (int lane = 0; lane < warp_size && extent.lane_stride != 0; ++lane)
    to[lane] += lane * extent.lane_stride;
  return std::make_signed_t<Word>(signs) >= 0 && (differences & (bytes - 1)) == 0;
}

template <class Word>
EMULATOR_AVX2 bool locate_together_with_avx2(const void* row, Mask lanes, const Extent& extent,
                                             uint64_t leader, unsigned bytes, Places& places) {
  return locate_together<Word>(row, lanes, extent, leader, bytes, places);
}

// For lanes that reach different arrays, and for faults.
__attribute__((noinline)) void locate_one_by_one(Warp& warp, Slot address, const Reference& reference,
                                                 Mask lanes, Places& places) {
  for (const int lane : each(lanes)) {
    places[lane] = locate_bytes(warp, lane, reference.space, address_in(warp, address, reference, lane),
                                reference.bytes, reference.bytes, reference.action);
  }
  for (const int lane : each(~lanes)) places[lane] = places[first_lane(lanes)];
}

// The observer has reported the access already, so the launch only has to fail as it would on a GPU.
__attribute__((noinline)) void show_to_observer(Warp& warp, Slot address, const Reference& reference,
                                                Mask lanes, const void* stored) {
  uint64_t addresses[warp_size] = {};
  for (const int lane : each(lanes)) addresses[lane] = address_in(warp, address, reference, lane);
  if (observe(warp, addresses, reference, lanes, stored)) return;
  Mask misaligned = 0;
  for (const int lane : each(lanes))
    misaligned |= addresses[lane] % reference.bytes != 0 ? lane_bit.of[lane] : 0;
  throw Fault{misaligned != 0 ? Fault::misaligned_address : Fault::illegal_address,
              describe_thread(*warp.block, warp.step(misaligned != 0 ? misaligned : lanes)) +
                  "or another of its warp " + describe_access(reference.action, reference.bytes) +
                  (misaligned != 0 ? " at a misaligned address" : " at an illegal address")};
}

}  // namespace

char* locate_bytes(Warp& warp, int lane, Space space, uint64_t address, size_t bytes, size_t alignment,
                   Action action) {
  if (space == Space::shared) address = low_bits(address, 32);
  const Extent extent = extent_of(warp, space, address, 0);
  if (address % alignment != 0) {
    warp.fail(lane, Fault::misaligned_address,
              describe_access(action, bytes) + " at a misaligned address, which is " +
                  std::to_string(address % alignment) + " past a multiple of " + std::to_string(alignment));
  }
  if (!extent.holds(address, bytes)) {
    const uint64_t first_stray = extent.holds(address, 1) ? extent.begin + extent.size : address;
    warp.fail(
        lane, Fault::illegal_address,
        describe_access(action, bytes) + describe_stray(actual_space(space, address), first_stray, extent));
  }
  return extent.host + (address - extent.begin) + lane * extent.lane_stride;
}

void locate(Warp& warp, Slot address, const Reference& reference, Mask lanes, Places& places,
            const void* stored) {
  if (warp.observer != nullptr) show_to_observer(warp, address, reference, lanes, stored);
  const uint64_t leader = address_in(warp, address, reference, first_lane(lanes));
  const Extent extent = extent_of(warp, reference.space, leader, reference.site);
  const auto together = address & wide_slot
                            ? (use_avx2 ? locate_together_with_avx2<uint64_t> : locate_together<uint64_t>)
                            : (use_avx2 ? locate_together_with_avx2<uint32_t> : locate_together<uint32_t>);
  if (!extent.holds(leader, reference.bytes) || (leader & (reference.bytes - 1)) != 0 ||
      !together(warp.row<void>(address), lanes, extent, leader, reference.bytes, places)) {
    locate_one_by_one(warp, address, reference, lanes, places);
  }
}

Reference refer_to(Decoder& d, const Address& address, unsigned bytes, Action action) {
  d.require(bytes != 0 && bytes <= 32 && (bytes & (bytes - 1)) == 0);
  d.require(action == Action::load || (address.space != Space::param && address.space != Space::constant));
  return {address.offset, uint16_t(bytes), d.linker.next_site(), address.space, action};
}

events::Order accept_order(Decoder& d, events::Order otherwise) {
  const int order = d.choose({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel"});
  return order < 0 ? otherwise : events::Order(order);
}

events::Scope accept_scope(Decoder& d) {
  const int scope = d.choose({"cta", "cluster", "gpu", "gl", "sys"});
  return scope == 0 ? events::Scope::block : scope == 1 ? events::Scope::cluster : events::Scope::device;
}

void accept_cache_hints(Decoder& d) {
  while (d.choose({"nc",
                   "ca",
                   "cg",
                   "cs",
                   "lu",
                   "cv",
                   "wb",
                   "wt",
                   "L1::evict_normal",
                   "L1::evict_unchanged",
                   "L1::evict_first",
                   "L1::evict_last",
                   "L1::no_allocate",
                   "L2::evict_normal",
                   "L2::evict_first",
                   "L2::evict_last",
                   "L2::cache_hint",
                   "L2::64B",
                   "L2::128B",
                   "L2::256B"}) >= 0) {
  }
}

void host_fence(Decoder& d) {
  d.emit({}, {}, [](Warp&, const Slot*, Mask) { std::atomic_thread_fence(std::memory_order_seq_cst); });
}

}  // namespace emulator::machine
