// Places in the code: of a kernel's instruction, with the calls that led there, and of a call on the host.
#pragma once

#include <map>

#include "emulator/report/report.h"

namespace emulator::explain {

using events::Step;

using Place = uint32_t;  // 0 is nowhere
constexpr unsigned place_bits = 19;

class Places {
 public:
  Place of(const Step& step) { return at(step.calls != nullptr ? of(*step.calls) : 0, step.at); }

  std::vector<Line> lines(Place place) const;  // innermost first
  Origin origin(Place place) const;

 private:
  struct Node {
    Place call = 0;
    const events::Location* location = nullptr;
  };
  struct Recent {
    Node node;
    Place place = 0;
  };

  Place of(const events::Call& call) { return at(call.outer != nullptr ? of(*call.outer) : 0, call.at); }

  // Every instruction comes here, so a small table stands before the map.
  Place at(Place call, const events::Location* location) {
    Recent& recent = recent_[(reinterpret_cast<uintptr_t>(location) / 8 + call * 61) % recent_.size()];
    if (recent.node.location != location || recent.node.call != call)
      recent = {{call, location}, look_up(call, location)};
    return recent.place;
  }
  Place look_up(Place call, const events::Location* location);

  std::vector<Node> nodes_{1};
  std::map<std::pair<Place, const events::Location*>, Place> known_;
  std::array<Recent, 4096> recent_{};
};

// The host's calls that led to this moment. Finding their lines is slow, so it waits until they are wanted.
class HostPlace {
 public:
  static HostPlace here();
  static HostPlace interrupted_at(const void* code);  // inside a signal's handler

  Origin origin() const;  // the innermost line that the program's author wrote
  bool operator<(const HostPlace& other) const { return code_ < other.code_; }

 private:
  std::vector<uintptr_t> code_;  // addresses, or with a client, offsets in its executable
};

}  // namespace emulator::explain
