#include "emulator/explain/report.h"

#include <filesystem>
#include <fstream>
#include <iomanip>
#include <set>

namespace explain {
namespace {

using emulator::format;
using emulator::to_text;

// Opened as the program starts, so that the harness's child processes all add to it.
std::ofstream open_counts() {
  const char* path = getenv("CUDA_LADDER_COUNTS");
  if (path == nullptr || *path == '\0') return {};
  std::ofstream file(path);
  if (!(file << "rung,kernel,file,line,kind,array,requests,cost,least_cost" << std::endl)) {
    fprintf(stderr, "cannot write the counts to %s: %s\n", path, strerror(errno));
    exit(2);
  }
  return file;
}

// The last report may be printed at exit, so the file is never closed.
std::ofstream& counts = *new std::ofstream(open_counts());

std::string path_text(const SourceLine& at) {
  const std::string relative =
      std::filesystem::path(at.file).lexically_proximate(std::filesystem::current_path());
  return relative.size() < at.file.size() ? relative : at.file;
}

std::string code_at(const SourceLine& at) {
  std::ifstream file(at.file);
  std::string code;
  for (int line = 0; line < at.line; ++line) std::getline(file, code);
  return code.erase(0, code.find_first_not_of(" \t"));
}

void print_origin(const Origin& origin, int indent) {
  const auto print = [&](const char* prefix, const SourceLine& at) {
    printf("%*s%s%s:%d  %s\n", indent, "", prefix, path_text(at).c_str(), at.line, code_at(at).c_str());
  };
  print("", origin.in_kernel);
  if (origin.innermost.file != origin.in_kernel.file) print("-> ", origin.innermost);
}

std::string kind_text(Space space, Action action) {
  constexpr const char* actions[] = {" load", " store", " atomic"};
  return (space == Space::global ? "global" : "shared") + std::string(actions[static_cast<int>(action)]);
}

double per_request(uint64_t total, const Traffic& traffic) {
  return static_cast<double>(total) / static_cast<double>(traffic.requests);
}

void print_traffic(Space space, Action action, std::string_view array, int width, const Traffic& traffic) {
  const double each = per_request(traffic.cost, traffic);
  const double least = per_request(traffic.least_cost, traffic);
  std::string verdict = "no bank conflicts";
  if (space == Space::global) {
    verdict = format("%4.1f sectors per request", each);
    if (each - least >= 0.05) verdict += format(", where %.1f would hold the data", least);
  } else if (traffic.cost > traffic.least_cost) {
    verdict = format("%4.1f bank conflicts per request (%.1f-way)", each - least, each / least);
  }
  printf("      %-13s %-*s %9llu requests  %s\n", kind_text(space, action).c_str(), width,
         std::string(array).c_str(), static_cast<unsigned long long>(traffic.requests), verdict.c_str());
}

class KernelReport {
 public:
  KernelReport(const std::string& title, const KernelRecord& kernel, Places& places)
      : title_(title), kernel_(kernel), places_(places) {}

  void print_counts() {
    const emulator::Configuration& first = kernel_.first_launch.configuration;
    printf("\n  %s<<<%s, %s>>>", kernel_.first_launch.name, to_text(first.grid).c_str(),
           to_text(first.block).c_str());
    if (kernel_.launches > 1)
      printf(", the first of %llu launches", static_cast<unsigned long long>(kernel_.launches));
    printf("\n");

    // The accesses of one line to one array add up.
    std::map<Origin, std::map<std::tuple<Space, Action, std::string_view>, Traffic>> by_line;
    std::map<std::pair<Space, Action>, Traffic> totals;
    int width = 0;
    for (const auto& [key, traffic] : kernel_.traffic) {
      const auto& [place, space, action, array] = key;
      by_line[places_.origin(place)][{space, action, array}] += traffic;
      totals[{space, action}] += traffic;
      width = max(width, static_cast<int>(array.size()));
    }
    for (const auto& [origin, rows] : by_line) {
      print_origin(origin, 4);
      for (const auto& [key, traffic] : rows) {
        const auto& [space, action, array] = key;
        print_traffic(space, action, array, width, traffic);
        write_row(origin, kind_text(space, action), array, traffic);
      }
    }
    if (totals.size() == kernel_.traffic.size()) return;  // they would say nothing new
    printf("    the whole kernel\n");
    for (const auto& [key, traffic] : totals) print_traffic(key.first, key.second, "", width, traffic);
  }

  // Returns how many there are. Those of the same lines count once.
  size_t print_findings() {
    std::set<std::tuple<Flaw, Origin, Origin>> seen;
    std::set<Place> racing;
    for (const auto& [key, finding] : kernel_.findings) {
      if (key.flaw == Flaw::race) racing.insert({key.earlier_place, key.place});
      // A read that overtook its write is a race, and has been shown as one.
      if (key.flaw == Flaw::unwritten && racing.count(key.place) != 0) continue;
      const Origin earlier = places_.origin(key.earlier_place);
      const Origin origin = places_.origin(key.place);
      if (!seen.insert({key.flaw, std::min(earlier, origin), std::max(earlier, origin)}).second) continue;

      printf("\n  FAULT in %s, %s: %s\n", kernel_.first_launch.name, name_of(key.flaw),
             finding.headline.c_str());
      if (key.flaw == Flaw::race) print_deed(finding.earlier_deed, earlier);
      print_deed(finding.deed, origin);
      write_row(origin, name_of(key.flaw), "", {});
    }
    return seen.size();
  }

 private:
  static void print_deed(const std::string& deed, const Origin& origin) {
    printf("    %s\n", deed.c_str());
    print_origin(origin, 6);
  }

  void write_row(const Origin& origin, const std::string& kind, std::string_view array,
                 const Traffic& traffic) {
    if (!counts.is_open()) return;
    const auto cell = [](const auto& text) { return std::quoted(text, '"', '"'); };
    counts << cell(title_) << ',' << cell(kernel_.first_launch.name) << ','
           << cell(path_text(origin.in_kernel)) << ',' << origin.in_kernel.line << ',' << kind << ','
           << cell(array) << ',' << traffic.requests << ',' << traffic.cost << ',' << traffic.least_cost
           << std::endl;
    if (counts) return;
    perror("cannot write the counts");
    _Exit(2);
  }

  const std::string& title_;
  const KernelRecord& kernel_;
  Places& places_;
};

}  // namespace

void print_report(const std::string& title, const std::vector<KernelRecord>& kernels, Places& places) {
  printf("== %s, counted on the CPU emulator\n", title.c_str());
  size_t faults = 0;
  for (const KernelRecord& kernel : kernels) KernelReport(title, kernel, places).print_counts();
  for (const KernelRecord& kernel : kernels) faults += KernelReport(title, kernel, places).print_findings();
  if (faults == 0)
    printf("\n  No access out of bounds, and no race or uninitialised read in shared memory.\n");
  printf("\n");
  fflush(stdout);
}

}  // namespace explain
