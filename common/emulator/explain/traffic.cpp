#include "emulator/explain/traffic.h"

#include <algorithm>

namespace explain {
namespace {

constexpr unsigned lane_count = 32;
constexpr size_t widest_access = 16;
constexpr size_t sector_bytes = 32;
constexpr size_t bank_count = 32;
constexpr size_t bank_bytes = 4;

struct Request {
  std::array<uintptr_t, lane_count> address{};  // 0 for a lane that takes no part
  size_t bytes = 0;
};

// The different pieces of `unit` bytes that some lanes touch, by number.
class Pieces {
 public:
  Pieces(const Request& request, size_t unit, unsigned first_lane = 0, unsigned lanes = lane_count) {
    for (unsigned lane = first_lane; lane < first_lane + lanes; ++lane) {
      const uintptr_t address = request.address[lane];
      if (address == 0) continue;
      for (uintptr_t n = address / unit; n <= (address + request.bytes - 1) / unit; ++n)
        numbers_[size_++] = n;
    }
    std::sort(numbers_, numbers_ + size_);
    size_ = std::unique(numbers_, numbers_ + size_) - numbers_;
  }

  size_t size() const { return size_; }
  const uintptr_t* begin() const { return numbers_; }
  const uintptr_t* end() const { return numbers_ + size_; }

 private:
  uintptr_t numbers_[lane_count * (widest_access / bank_bytes + 1)];
  size_t size_ = 0;
};

Traffic global_traffic(const Request& request) {
  const size_t sectors = Pieces(request, sector_bytes).size();
  const size_t wanted_bytes = Pieces(request, request.bytes).size() * request.bytes;
  return {1, sectors, std::min(sectors, (wanted_bytes + sector_bytes - 1) / sector_bytes)};
}

// Whether every lane reads the same address as the lane whose number differs by this bit.
bool lanes_pair_up(const Request& request, unsigned bit) {
  for (unsigned lane = 0; lane < lane_count; ++lane) {
    const uintptr_t own = request.address[lane];
    const uintptr_t partner = request.address[lane ^ bit];
    if (own != 0 && partner != 0 && own != partner) return false;
  }
  return true;
}

// A pass moves one word of each bank. Accesses of 8 and 16 bytes are served by half and quarter warps, or by
// twice as many lanes if these read in pairs. Within such a group, the busiest bank sets the passes.
Traffic shared_traffic(const Request& request, Action action) {
  size_t group = bank_count * bank_bytes / request.bytes;
  if (action == Action::load && (lanes_pair_up(request, 1) || lanes_pair_up(request, 2))) group *= 2;
  group = std::min<size_t>(group, lane_count);

  Traffic traffic{1, 0, 0};
  for (unsigned first = 0; first < lane_count; first += group) {
    const Pieces words(request, bank_bytes, first, group);
    unsigned in_bank[bank_count] = {};
    for (const uintptr_t word : words) ++in_bank[word % bank_count];
    traffic.cost += *std::max_element(in_bank, in_bank + bank_count);
    traffic.least_cost += words.size() != 0;
  }
  return traffic;
}

}  // namespace

void WarpTrace::add_access(unsigned lane, const Access& access) {
  // A struct that no single instruction can move goes word by word.
  const bool whole =
      access.bytes <= widest_access && (access.bytes & (access.bytes - 1)) == 0 && access.aligned;
  Access piece = access;
  if (!whole) piece.bytes = access.bytes % bank_bytes == 0 ? bank_bytes : 1;
  for (size_t done = 0; done < access.bytes; done += piece.bytes) {
    piece.address = static_cast<const char*>(access.address) + done;
    lanes_[lane].push_back(piece);
  }
}

// The lanes that are furthest behind in the code go next. So those that skip a branch or leave a loop early
// wait after it for the others, which is where a GPU joins them again.
void WarpTrace::replay(const Places& places, TrafficTable& table) {
  std::array<size_t, lane_count> done{};
  const auto next_of = [&](unsigned lane) {
    return done[lane] < lanes_[lane].size() ? &lanes_[lane][done[lane]] : nullptr;
  };
  while (true) {
    const Access* first = nullptr;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
      const Access* next = next_of(lane);
      if (next == nullptr || (first != nullptr && next->place == first->place)) continue;
      if (first == nullptr || places.precedes(next->place, first->place)) first = next;
    }
    if (first == nullptr) break;

    Request request{{}, first->bytes};
    for (unsigned lane = 0; lane < lane_count; ++lane) {
      const Access* next = next_of(lane);
      if (next == nullptr || next->place != first->place || next->space != first->space) continue;
      request.address[lane] = reinterpret_cast<uintptr_t>(next->address);
      ++done[lane];
    }
    if (first->space == Space::none) continue;
    table[{first->place, first->space, first->action, first->array}] +=
        first->space == Space::global ? global_traffic(request) : shared_traffic(request, first->action);
  }
  for (std::vector<Access>& lane : lanes_) lane.clear();
}

}  // namespace explain
