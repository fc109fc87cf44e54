// Counts what a warp's accesses cost. The emulator runs lanes one after another, so each lane's steps are
// recorded, and then replayed side by side as a GPU would take them.
#pragma once

#include <array>
#include <map>
#include <string_view>

#include "emulator/explain/access.h"

namespace explain {

// A request is one instruction of one warp. It costs sectors in global memory, and passes in shared memory.
struct Traffic {
  uint64_t requests = 0, cost = 0, least_cost = 0;

  void operator+=(const Traffic& other) {
    requests += other.requests;
    cost += other.cost;
    least_cost += other.least_cost;
  }
};

using TrafficTable = std::map<std::tuple<Place, Space, Action, std::string_view>, Traffic>;

class WarpTrace {
 public:
  // Notes the start of a stretch of code without branches.
  void add_step(unsigned lane, Place place) {
    lanes_[lane].push_back({nullptr, 0, "", place, {}, Space::none});
  }
  void add_access(unsigned lane, const Access& access);

  // Adds the requests to the table, and empties the trace.
  void replay(const Places& places, TrafficTable& table);

 private:
  std::array<std::vector<Access>, 32> lanes_;
};

}  // namespace explain
