#include "emulator/observe/places.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "emulator/client.h"
#include "emulator/memory/host_code.h"

namespace emulator::explain {
namespace {

struct Frame {
  std::string function;  // mangled
  Line line;
};

bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

std::string read_line(FILE* stream) {
  std::string line;
  for (int c = getc(stream); c != '\n' && c != EOF; c = getc(stream)) line += static_cast<char>(c);
  return line;
}

// Innermost first, inlined calls included.
std::vector<Frame> frames_of(const std::vector<uintptr_t>& code) {
  const std::string executable = client != nullptr ? client->executable() : format("/proc/%d/exe", getpid());
  std::string command = "addr2line -f -i -e " + executable + " 2>/dev/null 0";
  for (const uintptr_t offset : client != nullptr ? code : offsets_in_executable(code))
    command += format(" %#lx", offset);
  std::vector<Frame> frames;
  FILE* answers = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): only numbers go in
  if (answers == nullptr) return frames;
  for (std::string function; !(function = read_line(answers)).empty();) {
    const std::string position = read_line(answers);
    const size_t colon = position.rfind(':');
    const long number = strtol(position.c_str() + colon + 1, nullptr, 10);
    frames.push_back({function, {position.substr(0, colon), static_cast<int>(number)}});
  }
  pclose(answers);
  return frames;
}

// nvcc makes a host function of each kernel's name, which calls a stub whose name contains the kernel's.
bool is_launcher(const std::string& function, const std::string& stubs) {
  const bool mangled = function.rfind("_Z", 0) == 0;
  return mangled ? has(stubs, function.substr(1))
                 : has(stubs, format("%zu%s", function.size(), function.c_str())) ||
                       has(stubs, "stub__" + function) || has(stubs, "stub_" + function);
}

Origin own_line(const std::vector<Frame>& frames) {
  std::string stubs;
  for (const auto& [function, line] : frames) {
    if (has(function, "__device_stub_")) {
      stubs += function;
    } else if (line.number != 0 && !has(line.file, "common/emulator/") && !has(line.file, ".stub.c") &&
               !is_library(line.file) && !is_launcher(function, stubs)) {
      return {line, line};
    }
  }
  return {};
}

}  // namespace

Place Places::look_up(Place call, const events::Location* location) {
  if (location == nullptr) return call;
  const auto [entry, is_new] = known_.try_emplace({call, location}, call);
  if (is_new && nodes_.size() < size_t{1} << place_bits) {  // beyond that, the caller's line has to do
    entry->second = nodes_.size();
    nodes_.push_back({call, location});
  }
  return entry->second;
}

std::vector<Line> Places::lines(Place place) const {
  std::vector<Line> lines;
  for (; place != 0; place = nodes_[place].call) {
    for (const events::Location* at = nodes_[place].location; at != nullptr; at = at->inlined_at)
      if (at->line != 0) lines.push_back({at->file, at->line});
  }
  return lines;
}

Origin Places::origin(Place place) const {
  const std::vector<Line> all = lines(place);
  std::vector<Line> own;
  for (const Line& line : all)
    if (!is_library(line.file)) own.push_back(line);
  if (own.empty()) return all.empty() ? Origin{} : Origin{all.back(), all.front(), true};
  const auto in_kernels_file = [&](const Line& line) { return line.file == own.back().file; };
  return {*std::find_if(own.begin(), own.end(), in_kernels_file), own.front()};
}

HostPlace HostPlace::here() { return interrupted_at(nullptr); }

HostPlace HostPlace::interrupted_at(const void* code) {
  HostPlace place;
  place.code_ = client != nullptr ? client->calls() : memory::calls_in_progress(code);
  return place;
}

Origin HostPlace::origin() const {
  static auto& known = *new std::map<HostPlace, Origin>;
  const auto [entry, is_new] = known.try_emplace(*this);
  if (is_new && !code_.empty()) entry->second = own_line(frames_of(code_));
  return entry->second;
}

}  // namespace emulator::explain
