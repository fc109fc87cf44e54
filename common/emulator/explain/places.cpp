#include "emulator/explain/places.h"

#include <unistd.h>

#include <filesystem>

#include "emulator/runtime.h"

namespace explain {
namespace {

std::string read_line(FILE* stream) {
  std::string line;
  for (int c = getc(stream); c != '\n' && c != EOF; c = getc(stream)) line += static_cast<char>(c);
  return line;
}

// The mangled name of a copy or move, by construction or assignment.
bool is_copy(const std::string& function) {
  for (const char* mark : {"C2ERKS", "C1ERKS", "C2EOS", "C1EOS", "aSERKS", "aSEOS"}) {
    if (function.find(mark) != std::string::npos) return true;
  }
  return false;
}

// `position` is addr2line's "file:line".
SourceLine line_of_user(const std::string& function, const std::string& position) {
  const size_t colon = position.rfind(':');
  const auto has = [&](const char* text) { return position.find(text) != std::string::npos; };
  if (colon == std::string::npos || has("??") || has("common/emulator/") || has("/include/c++/")) return {};
  if (is_copy(function)) return {};
  const int line = static_cast<int>(strtol(position.c_str() + colon + 1, nullptr, 10));
  return {std::filesystem::path(position.substr(0, colon)).lexically_normal(), line};
}

}  // namespace

Place Places::at(Place call, const void* address) {
  // The program is linked at a fixed, low address, so its code's addresses fit 32 bits.
  const auto [entry, is_new] =
      known_.try_emplace(uint64_t{call} << 32 | reinterpret_cast<uintptr_t>(address), nodes_.size());
  if (is_new) nodes_.push_back({call, nodes_[call].depth + 1, address});
  return entry->second;
}

bool Places::precedes(Place a, Place b) const {
  while (nodes_[a].depth > nodes_[b].depth) a = call_of(a);
  while (nodes_[b].depth > nodes_[a].depth) b = call_of(b);
  while (call_of(a) != call_of(b)) {
    a = call_of(a);
    b = call_of(b);
  }
  return nodes_[a].address < nodes_[b].address;
}

void Places::look_up_lines() {
  while (lines_.size() < nodes_.size()) {
    const size_t end = min(nodes_.size(), lines_.size() + 8000);  // keeps the command under 128 KB
    std::string command = emulator::format("addr2line -f -e /proc/%d/exe", getpid());
    for (size_t place = lines_.size(); place < end; ++place) {
      command += emulator::format(" %p", static_cast<const char*>(nodes_[place].address) - 1);
    }
    FILE* answers = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): only numbers go in
    if (answers == nullptr) emulator::fault(cudaErrorUnknown, [&] { return "cannot start addr2line"; });
    while (lines_.size() < end) {
      const std::string function = read_line(answers);
      lines_.push_back(line_of_user(function, read_line(answers)));
    }
    pclose(answers);
  }
}

Origin Places::origin(Place place) {
  look_up_lines();
  std::vector<SourceLine> calls;  // innermost first
  for (; place != outside; place = call_of(place)) {
    if (lines_[place].line != 0) calls.push_back(lines_[place]);
  }
  for (const SourceLine& line : calls) {
    if (line.file == calls.back().file) return {line, calls.front()};
  }
  return {};
}

}  // namespace explain
