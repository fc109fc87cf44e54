#include "host_memory.h"

#include <algorithm>
#include <map>
#include <utility>

#include "clock.h"
#include "emulator/emulated.h"
#include "emulator/memory/memory.h"

using emulator::memory::address_of;

namespace {

size_t fetched = 0, sent = 0;  // by copies between the device and the host
size_t shared = 0, borrowed = 0,
       returned = 0;  // pinned and managed: their size, and what passed through them

std::map<uint64_t, size_t> allocations;     // that the runner may borrow from, with their sizes
std::map<uint64_t, std::string> last_seen;  // each page, as the runner last had it

uint64_t page_bytes() { return getpagesize(); }

// How many bytes of a shared allocation there are from this address on. 0 if it lies in none.
size_t shared_bytes_from(uint64_t address) {
  const auto next = allocations.upper_bound(address);
  if (next == allocations.begin()) return 0;
  const auto [start, bytes] = *std::prev(next);
  return address - start < bytes ? bytes - (address - start) : 0;
}

// Calls visit(byte, offset in the page) for the page's shared bytes. CUDA keeps other things beside them.
template <class Visit>
bool each_shared_byte(uint64_t page, Visit visit) {
  bool any = false;
  for (auto next = allocations.lower_bound(page + page_bytes()); next != allocations.begin();) {
    const auto [start, bytes] = *--next;
    if (start + bytes <= page) break;
    any = true;
    for (uint64_t at = std::max(start, page); at < std::min(start + bytes, page + page_bytes()); ++at)
      visit(*reinterpret_cast<char*>(at), at - page);
  }
  return any;
}

std::string& seen_of(uint64_t page) { return last_seen.try_emplace(page, page_bytes(), '\0').first->second; }

cudaMemoryType type_of(const void* address) {
  cudaPointerAttributes attributes{};
  cudaPointerGetAttributes(&attributes, address);
  return attributes.type;
}

// An address that the emulator has given out, or might have. It finds the mistakes with these itself.
bool is_the_emulators(uint64_t address) { return emulated() && emulator::memory::is_reserved(address); }

// Repeats the runner's access, without changing the byte, for the emulator to see whether it was allowed.
void repeat_access(uint64_t address, bool writes) {
  auto* const byte = reinterpret_cast<volatile char*>(address);
  if (writes) {
    __sync_val_compare_and_swap(byte, 0, 0);
  } else {
    [[maybe_unused]] const char value = *byte;
  }
}

}  // namespace

HostShare take_host_share() {
  return {static_cast<double>(std::exchange(fetched, 0) + std::max(shared, std::exchange(borrowed, 0))),
          static_cast<double>(std::exchange(sent, 0) + std::max(shared, std::exchange(returned, 0)))};
}

void share_with_runner(void* memory, size_t bytes) {
  allocations[address_of(memory)] = bytes;
  shared += bytes;
}

void* stop_sharing(void* memory) {
  const uint64_t address = address_of(memory);
  if (const auto entry = allocations.extract(address)) {
    last_seen.erase(last_seen.lower_bound(address), last_seen.lower_bound(address + entry.mapped()));
  } else if (shared_bytes_from(address) == 0 && type_of(memory) == cudaMemoryTypeHost) {
    throw std::runtime_error("it frees pinned memory that is not its own");
  }
  return memory;
}

void lend_page(Message& call, Message& result) {
  const auto address = call.take<uint64_t>();
  const bool writes = call.take_flag();
  if (is_the_emulators(address)) repeat_access(address, writes);
  const uint64_t page = address - address % page_bytes();
  if (!each_shared_byte(page, [](char&, size_t) {})) return result.put(std::string_view());
  std::string& seen = seen_of(page);
  each_shared_byte(page, [&](const char& byte, size_t i) {
    borrowed += seen[i] != byte;
    seen[i] = byte;
  });
  result.put(std::string_view(seen));
}

// Only the bytes that the host changed, since a copy or a kernel may be at work on the others.
void take_page_back(Message& call) {
  const auto page = call.take<uint64_t>();
  const std::string_view contents = call.take_text();
  if (last_seen.count(page) == 0 || contents.size() != page_bytes()) Message::refuse();
  std::string& seen = seen_of(page);
  each_shared_byte(page, [&](char& byte, size_t i) {
    if (seen[i] == contents[i]) return;
    byte = seen[i] = contents[i];
    ++returned;
  });
}

const Copy::Side Copy::variable{nullptr};

Copy::Copy(Side to, Side from, size_t width, size_t height, cudaMemcpyKind kind,
           std::optional<cudaStream_t> stream)
    : width_(width), height_(height), kind_(kind), stream_(stream), to_(locate(to)), from_(locate(from)) {
  auto capture = cudaStreamCaptureStatusNone;
  if (stream && (to_.buffer || from_.buffer)) cudaStreamIsCapturing(*stream, &capture);
  if (capture != cudaStreamCaptureStatusNone)
    throw std::runtime_error("its graph copies ordinary host memory; allocate that with cudaMallocHost");
  if (!from_.buffer) return;
  gpu_clock.pause();
  Message::of(Told::send_bytes, from.address, from_.span).send();
  source_is_missing_ = !Message::receive().take_flag();
  if (!source_is_missing_ && !receive_from(incoming_descriptor, from_.here, from_.span)) throw Disconnected();
  gpu_clock.resume();
}

// A side that overruns pinned memory gets a null pointer, which CUDA refuses.
Copy::Located Copy::locate(Side side) const {
  size_t span = 0;
  if (width_ != 0 && height_ != 0 &&
      (__builtin_mul_overflow(height_ - 1, side.pitch, &span) || __builtin_add_overflow(span, width_, &span)))
    span = SIZE_MAX;
  const uint64_t address = address_of(side.address);
  if (const size_t room = shared_bytes_from(address))
    return {side, span, Place::shared, span <= room || emulated() ? side.address : nullptr};
  if (address < page_bytes() || is_the_emulators(address) || type_of(side.address) == cudaMemoryTypeDevice)
    return {side, span, Place::device, side.address};
  Located located{side, span, Place::runner, nullptr};
  if (span != 0) located.buffer.reset(static_cast<char*>(std::calloc(span, 1)));
  if (span != 0 && !located.buffer)
    throw std::runtime_error("it copies " + std::to_string(span) + " bytes, which is more than the host has");
  located.here = located.buffer.get();
  return located;
}

// The emulator checks the direction. NVIDIA's runtime may take it on trust, so there the addresses decide.
cudaMemcpyKind Copy::kind() const { return emulated() ? kind_ : cudaMemcpyDefault; }

cudaError_t Copy::finish(cudaError_t error) const {
  // The buffers are about to go. The emulator has made the copy already.
  if (error == cudaSuccess && stream_ && (to_.buffer || from_.buffer) && !emulated())
    error = cudaStreamSynchronize(*stream_);
  if (error != cudaSuccess) return error;
  if (source_is_missing_) throw std::runtime_error("it copies from host memory that it does not have");
  count();
  if (to_.buffer) gpu_clock.pause();
  for (size_t row = 0; to_.buffer && row < height_; ++row) {
    const size_t offset = row * to_.side.pitch;
    Message::of(Told::take_bytes, address_of(to_.side.address) + offset, width_).send();
    if (!send_to(outgoing_descriptor, to_.buffer.get() + offset, width_)) throw Disconnected();
  }
  return cudaSuccess;
}

void Copy::count() const {
  if (to_.place == from_.place) return;
  size_t& total = from_.place == Place::device ? fetched
                  : to_.place == Place::device ? sent
                  : to_.place == Place::runner ? borrowed
                                               : returned;
  total += width_ * height_;
}
