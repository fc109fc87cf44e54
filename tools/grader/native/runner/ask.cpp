// Pinned and managed memory lie in the server. Nothing is mapped at their addresses here, so host code that
// uses them raises SIGSEGV. The handler borrows a copy of the page, which goes back before the next call.
#include "ask.h"

#include <sys/mman.h>

#include <csignal>
#include <cstdio>
#include <map>

#include "emulator/client.h"
#include "emulator/memory/host_code.h"

namespace {

const void* interrupted = nullptr;  // the instruction for which a page is being borrowed

// Whether each was written to. Global constructors and destructors make calls too, so this outlives them.
std::map<char*, bool>& borrowed_pages() {
  static auto& pages = *new std::map<char*, bool>;
  return pages;
}

char* page_of(char* address) { return address - reinterpret_cast<uintptr_t>(address) % getpagesize(); }

// The program ends as it would have if it had touched the bad address itself.
void crash() {
  std::signal(SIGSEGV, SIG_DFL);
  std::raise(SIGSEGV);
}

void answer(Told told, Message& question) {
  if (told == Told::list_calls) {
    Message calls;
    for (const uintptr_t offset :
         emulator::offsets_in_executable(emulator::memory::calls_in_progress(interrupted)))
      calls.put(offset);
    return calls.send();
  }
  auto* const address = question.take<char*>();
  if (told == Told::has_mapped)
    return Message::of(emulator::is_host_memory(reinterpret_cast<uintptr_t>(address))).send();
  const auto bytes = question.take<size_t>();
  if (told == Told::take_bytes) {
    if (!receive_from(incoming_descriptor, address, bytes)) crash();
    return;
  }
  const bool mapped = msync(page_of(address), address - page_of(address) + bytes, MS_ASYNC) == 0;
  Message::of(mapped).send();
  if (mapped && !send_to(outgoing_descriptor, address, bytes)) crash();
}

Message exchange(Message call) {
  try {
    for (call.send();;) {
      Message message = Message::receive();
      const auto told = message.take<Told>();
      if (told == Told::result) return message;
      answer(told, message);
    }
  } catch (const Disconnected&) {
    std::fflush(nullptr);
    _exit(0);
  }
}

void borrow_page(int, siginfo_t* info, void* context) {
  const auto [code, writes] = emulator::memory::faulting_access(context);
  char* const page = page_of(static_cast<char*>(info->si_addr));
  interrupted = code;
  Message result = exchange(Message::of(Call::touch, info->si_addr, writes));
  interrupted = nullptr;
  const std::string_view contents = result.take_text();
  const int place = borrowed_pages().count(page) != 0 ? MAP_FIXED : MAP_FIXED_NOREPLACE;
  if (contents.empty() ||
      mmap(page, contents.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | place, -1, 0) != page)
    return crash();
  contents.copy(page, contents.size());
  if (!writes) mprotect(page, contents.size(), PROT_READ);
  borrowed_pages()[page] = writes;
}

// Before any constructor of the submission's.
[[gnu::constructor(101)]] void catch_touches() {
  struct sigaction action{};
  action.sa_sigaction = borrow_page;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, nullptr);
}

}  // namespace

Message ask(Message call) {
  for (const auto& [page, written] : borrowed_pages()) {
    if (written) exchange(Message::of(Call::give_back, page, std::string_view(page, getpagesize())));
    munmap(page, getpagesize());
  }
  borrowed_pages().clear();
  return exchange(std::move(call));
}
