// Asynchronous copies. Each is done at once, which is one of the ways in which a GPU may do it. `make
// explain` finds the program that does not wait for them.
#include <algorithm>

#include "emulator/execute/bulk_copy.h"

namespace emulator::machine {
namespace {

using events::Completion;

// cp.async [shared], [global], bytes, present        `present` is a count of bytes, or a predicate for none.
void copy_words(Decoder& d) {
  const bool has_policy = d.accept("L2::cache_hint");
  accept_cache_hints(d);
  const Address to = d.address(d.operand(0), d.space()), from = d.address(d.operand(1), d.space());
  const unsigned bytes = d.literal(2);
  d.require(to.space == Space::shared && bytes >= 4 && bytes <= 16);
  Value present = d.constant(bytes);
  if (d.operand_count() > 3U + has_policy) {
    const ptx::Declaration* declaration = d.operand(3).declaration;
    if (declaration != nullptr && declaration->type == Type::pred) {
      select(d, present = d.temporary(Type::b32), d.in(3, Type::pred), d.constant(0), d.constant(bytes));
    } else {
      present = d.in(3, Type::u32);
    }
  }
  struct Ends {
    Reference load, first_byte, store;
  };
  Ends ends{refer_to(d, from, bytes, Action::load), refer_to(d, from, 1, Action::load),
            refer_to(d, to, bytes, Action::store)};
  ends.store.asynchronous = true;
  d.emit({}, {to.base, from.base, present},
         [ends = d.keep(ends), bytes](Warp& warp, const Slot* operands, Mask lanes) {
           const uint32_t* counts = warp.row<uint32_t>(operands[2]);
           Mask whole = 0, partial = 0;
           FOR_ALL_LANES(lane)
           whole |= -Mask(counts[lane] >= bytes) & lane_bit.of[lane];
           whole &= lanes;
           for (const int lane : each(lanes & ~whole)) partial |= counts[lane] != 0 ? lane_bit.of[lane] : 0;
           Places sources, targets;
           // A part lies in the sector of its first byte, which is enough for an observer to count it.
           if (partial != 0 && warp.observer != nullptr)
             locate(warp, operands[1], ends->first_byte, partial, sources);
           if (whole != 0) locate(warp, operands[1], ends->load, whole, sources);
           locate(warp, operands[0], ends->store, lanes, targets);
           for (const int lane : each(whole)) {
             bytes == 16 ? std::memcpy(targets[lane], sources[lane], 16)
                         : std::memcpy(targets[lane], sources[lane], bytes);
           }
           for (const int lane : each(lanes & ~whole)) {
             std::memset(targets[lane], 0, bytes);
             if (counts[lane] == 0) continue;
             const uint64_t address = warp.get(operands[1], lane) + ends->load.offset;
             std::memcpy(targets[lane],
                         locate_bytes(warp, lane, Space::global, address, counts[lane], bytes, Action::load),
                         counts[lane]);
           }
         });
}

// The operands of a bulk copy.
enum {
  to_operand,
  from_operand,
  mbarrier_operand,
  blocks_operand,
  size_operand,
  corner_operands = size_operand
};

struct Bulk {
  Address to, from;
  std::optional<Address> mbarrier;
  std::optional<Update> update;
  bool multicast;
  unsigned rank;  // of the tensor, or 0
};

void copy_in_bulk(Warp& warp, int lane, const Bulk& bulk, const Slot* operands, uint64_t to,
                  std::optional<uint32_t> mbarrier) {
  const BulkCopy copy{warp, lane, mbarrier, bulk.update};
  const uint64_t from = warp.get(operands[from_operand], lane) + bulk.from.offset;
  uint32_t bytes = warp.get(operands[size_operand], lane);
  if (bulk.rank != 0) {
    int32_t corner[5] = {};
    for (unsigned axis = 0; axis < bulk.rank; ++axis)
      corner[axis] = warp.get(operands[corner_operands + axis], lane);
    const bool to_shared = bulk.to.space == Space::shared;
    bytes = copy_box(copy, to_shared ? from : to, bulk.rank, corner, to_shared ? to : from, to_shared);
  } else if (bytes % 16 != 0) {
    warp.fail(lane, Fault::illegal_instruction,
              "asked for a bulk copy of " + std::to_string(bytes) + " bytes, which is no multiple of 16");
  } else if (bytes != 0) {
    const char* source = copy.locate(bulk.from.space, from, bytes, 16, false);
    copy.move(copy.locate(bulk.to.space, to, bytes, 16, true), source, bytes);
  }
  if (mbarrier) complete_bytes(warp, lane, *mbarrier, bytes);
}

// cp.async.bulk [to], [from], bytes, [mbarrier], blocks        A tensor's end is [map, {corner}], with no
// bytes.
void copy_bulk(Decoder& d) {
  accept_cache_hints(d);
  d.accept("tile");
  d.accept("noftz");
  d.accept("cta_group::1");
  const unsigned rank = d.accept("tensor") ? 1 + d.choose({"1d", "2d", "3d", "4d", "5d"}) : 0;
  if (d.accept("prefetch")) return d.require(d.accept("L2") && d.accept("global"));
  Bulk bulk{d.address(d.operand(0), d.space()),
            d.address(d.operand(1), d.space()),
            {},
            {},
            d.accept("multicast::cluster"),
            rank};
  if (d.accept("reduce"))
    bulk.update = Update{Update::accept_operation(d), rank != 0 ? Type::none : d.type(), true};
  const size_t after_size = rank != 0 ? 2 : 3;
  if (!d.accept("bulk_group")) {
    d.require(d.accept("mbarrier::complete_tx::bytes"));
    bulk.mbarrier = d.address(d.operand(after_size), Space::shared);
  }
  Values sources{bulk.to.base, bulk.from.base, bulk.mbarrier ? bulk.mbarrier->base : d.constant(0),
                 bulk.multicast ? d.in_extended(after_size + 1, Type::b16) : d.constant(0)};
  if (rank == 0) {
    sources.push_back(d.in(2, Type::u32));
  } else {
    const Operand& tensor = d.operand(bulk.to.space == Space::shared ? 1 : 0);
    d.require(tensor.parts.size() == 1);
    for (const Value coordinate : d.in_vector(tensor.parts[0], Type::s32, rank))
      sources.push_back(coordinate);
    Address& map = bulk.to.space == Space::shared ? bulk.from : bulk.to;
    map.offset += window_of(map.space);  // it may be named as a parameter
  }
  d.emit({}, sources, [bulk = d.keep(bulk)](Warp& warp, const Slot* operands, Mask lanes) {
    for (const int lane : each(lanes)) {
      const uint64_t to = warp.get(operands[to_operand], lane) + bulk->to.offset;
      std::optional<uint32_t> mbarrier;
      if (bulk->mbarrier) mbarrier = warp.get(operands[mbarrier_operand], lane) + bulk->mbarrier->offset;
      if (!bulk->multicast) copy_in_bulk(warp, lane, *bulk, operands, to, mbarrier);
      for (const int block : each(warp.get(operands[blocks_operand], lane))) {
        copy_in_bulk(warp, lane, *bulk, operands, in_block(to, block), in_block(mbarrier.value_or(0), block));
      }
    }
  });
}

void cp(Decoder& d) {
  d.require(d.accept("async"));
  if (d.accept("mbarrier")) return arrive_after_copies(d);
  const bool bulk = d.accept("bulk");
  const Completion kind = bulk ? Completion::bulk_group : Completion::copy_group;
  switch (d.choose({"commit_group", "wait_group", "wait_all"})) {
    case 0: return commit_group(d, kind);
    case 1: d.accept("read"); return wait_group(d, kind, d.literal(0));
    case 2: commit_group(d, kind); return wait_group(d, kind, 0);
    default: return bulk ? copy_bulk(d) : copy_words(d);
  }
}

}  // namespace

char* BulkCopy::locate(Space space, uint64_t address, size_t bytes, size_t alignment, bool writes) const {
  const Action action = !writes ? Action::load : update ? Action::atomic : Action::store;
  char* place = locate_bytes(warp, lane, space, address, bytes, alignment, action);
  if (warp.observer != nullptr) {
    const bool shared = space == Space::shared;
    warp.observer->bulk_access(
        warp.step(lane_bit.of[lane]),
        {shared ? events::Space::shared : events::Space::global, action,
         shared ? as_observed(warp, address) : address, bytes,
         mbarrier ? Completion::mbarrier : Completion::bulk_group, as_observed(warp, mbarrier.value_or(0))});
  }
  return place;
}

void BulkCopy::move(char* to, const char* from, size_t bytes) const {
  if (!update) return void(std::memmove(to, from, bytes));
  const unsigned step = bytes_of(update->type);
  if (step < 2) warp.fail(lane, Fault::illegal_instruction, "asked the TMA to reduce bytes");
  for (size_t at = 0; at < bytes; at += step) {
    uint64_t value = 0;
    std::memcpy(&value, from + at, std::min(step, 8U));
    update->apply(to + at, value, 0, false);
  }
}

void commit_group(Decoder& d, Completion kind) {
  d.emit({}, {}, [kind](Warp& warp, const Slot*, Mask lanes) {
    if (warp.observer != nullptr) warp.observer->group_committed(warp.step(lanes), kind);
  });
}

void wait_group(Decoder& d, Completion kind, unsigned still_pending) {
  d.emit({}, {}, [=](Warp& warp, const Slot*, Mask lanes) {
    if (warp.observer != nullptr) warp.observer->groups_awaited(warp.step(lanes), kind, still_pending);
  });
}

bool decode_copy(Decoder& d) { return d.dispatch({{"cp", cp}}); }

}  // namespace emulator::machine
