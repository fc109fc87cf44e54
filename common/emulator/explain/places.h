// Places in a kernel's code. The same instruction, reached through different calls, is different places.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

namespace explain {

using Place = uint32_t;
constexpr Place outside = 0;  // where a kernel is called from

struct SourceLine {
  std::string file;
  int line = 0;
  bool operator<(const SourceLine& other) const {
    return std::tie(file, line) < std::tie(other.file, other.line);
  }
};

// Where something happened, and the line of the kernel's own file that led there. Often they are the same.
struct Origin {
  SourceLine in_kernel, innermost;
  bool operator<(const Origin& other) const {
    return std::tie(in_kernel, innermost) < std::tie(other.in_kernel, other.innermost);
  }
};

class Places {
 public:
  // `address` follows a call instruction in the function that was called at `call`.
  Place at(Place call, const void* address);
  Place call_of(Place place) const { return nodes_[place].call; }

  // Whether `a` comes first in the code, with every call written out in full.
  bool precedes(Place a, Place b) const;

  Origin origin(Place place);

 private:
  struct Node {
    Place call;
    unsigned depth;
    const void* address;
  };

  void look_up_lines();

  std::vector<Node> nodes_{{outside, 0, nullptr}};
  std::unordered_map<uint64_t, Place> known_;
  std::vector<SourceLine> lines_{{}};  // by place; empty for the emulator's and the compiler's own code
};

}  // namespace explain
