#include "emulator/memory/host_faults.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <vector>

#include "emulator/memory/host_code.h"

namespace emulator::memory {
namespace {

struct Use {
  uint64_t begin, end;
  uint64_t pages_begin, pages_end;
  bool writes;
  events::Work work;
};

std::vector<Use>& uses() {
  static auto& list = *new std::vector<Use>;
  return list;
}

events::Work running_work = 0;
struct sigaction earlier_handler;

uint64_t page_of(uint64_t address) { return address / page_bytes() * page_bytes(); }

void protect(uint64_t begin, uint64_t end, int access) {
  if (begin < end) mprotect(pointer_to(begin), end - begin, access);
}

void lift_protection() {
  for (const Use& use : uses()) protect(use.pages_begin, use.pages_end, PROT_READ | PROT_WRITE);
}

// Reports a touch of a protected page, and lets it go on. False if the page is not one of those.
bool resume_after_touch(uint64_t address, HostAccess access) {
  bool ours = false;
  for (const Use& use : uses()) ours |= address >= use.pages_begin && address < use.pages_end;
  if (!ours) return false;
  protect(page_of(address), page_of(address) + page_bytes(), PROT_READ | PROT_WRITE);
  for (const Use& use : uses()) {
    if (address >= use.begin && address < use.end && (use.writes || access.writes))
      events::observer()->host_touched(access.code, address, access.writes, use.work);
  }
  return true;
}

// The program's own code caused the signal, so no lock of ours is held, and ordinary calls are safe enough.
void on_fault(int signal, siginfo_t* info, void* context) {
  const uint64_t address = address_of(info->si_addr);
  const HostAccess access = faulting_access(context);
  if (resume_after_touch(address, access)) return;
  auto* observer = events::observer();
  if (is_reserved(address) && observer) {
    observer->host_touched(access.code, address, access.writes, 0);
  } else if (is_reserved(address)) {
    const std::string line = events::line_of(access.code);
    fprintf(stderr,
            "emulator: %s%shost code %s %s. That crashes beside a GPU too: the host reaches live device "
            "memory only through cudaMemcpy\n",
            line.c_str(), line.empty() ? "" : ": ", access.writes ? "writes" : "reads",
            describe(address).c_str());
  }
  if (observer) observer->program_ended();
  sigaction(signal, &earlier_handler, nullptr);  // the access is tried again, and now ends the program
  if (info->si_code <= 0) raise(signal);         // it was sent, and would not come again
}

}  // namespace

size_t page_bytes() { return getpagesize(); }

void catch_host_faults() {
  [[maybe_unused]] static const int installed = [] {
    // The observer's report must not be lost to the program's own failed assertion.
    if (events::observer()) signal(SIGABRT, [](int) { events::observer()->program_ended(); });
    struct sigaction action{};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    return sigaction(SIGSEGV, &action, &earlier_handler);
  }();
}

void begin_work(events::Work work) {
  lift_protection();
  running_work = work;
}

void note_use(const Allocation& allocation, uint64_t address, size_t bytes, bool writes) {
  // Registered memory shares its first and last page with the program's other data, which must stay usable.
  const size_t inward = allocation.kind == Kind::registered ? page_bytes() - 1 : 0;
  const uint64_t end = address + bytes;
  const Use use{address, end,         page_of(address + inward), page_of(end + page_bytes() - 1 - inward),
                writes,  running_work};
  // Only the latest use of the same bytes is kept, so that a long loop of launches stays quick.
  for (Use& old : uses()) {
    if (old.begin == address && old.end == end && old.writes == writes) return void(old = use);
  }
  uses().push_back(use);
}

void protect_buffers_in_flight() {
  lift_protection();
  const auto over = [](const Use& use) { return events::observer()->awaited(use.work) || !find(use.begin); };
  uses().erase(std::remove_if(uses().begin(), uses().end(), over), uses().end());
  for (const bool writes : {false, true}) {
    for (const Use& use : uses()) {
      if (use.writes == writes) protect(use.pages_begin, use.pages_end, writes ? PROT_NONE : PROT_READ);
    }
  }
}

}  // namespace emulator::memory
