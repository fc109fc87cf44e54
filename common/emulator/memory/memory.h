// Every piece of memory that a kernel may touch, and the lookup from an address to it. Any thread may call
// these functions.
//
// A device address is only a number: nothing is mapped there, so host code that follows one crashes, as it
// does beside a GPU. The bytes lie elsewhere, at `storage`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace emulator::memory {

enum class Kind : uint8_t {
  device,      // cudaMalloc and its kin
  managed,     // cudaMallocManaged, or a __managed__ variable
  pinned,      // cudaMallocHost
  registered,  // the program's own memory, after cudaHostRegister
  variable,    // __device__ or __constant__
  heap,        // malloc or new in a kernel
};

struct Allocation {
  uint64_t address = 0;  // of the first byte, as kernels and the program know it
  size_t bytes = 0;
  char* storage = nullptr;
  size_t margin = 0;  // spare bytes of storage on each side
  Kind kind = Kind::device;
  const char* name = nullptr;  // of a variable
  unsigned flags = 0;          // as given to cudaHostAlloc or cudaHostRegister, or a Variable::Kind

  bool host_may_touch() const {
    return kind == Kind::managed || kind == Kind::pinned || kind == Kind::registered;
  }
  bool holds(uint64_t at, size_t count = 1) const {
    return at - address < bytes && count <= bytes - (at - address);
  }
  char* storage_of(uint64_t at) const { return storage + static_cast<int64_t>(at - address); }
};

inline uint64_t address_of(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }
inline void* pointer_to(uint64_t address) { return reinterpret_cast<void*>(address); }

// Returns the address, a multiple of 4096, or 0 if memory has run out. As on a GPU, memory holds zeros until
// the program has freed some. After that, and under an observer, all but managed memory and variables starts
// with every bit set, which reads as NaN or -1, so that relying on luck shows.
uint64_t allocate(Kind kind, size_t bytes, const char* name = nullptr, unsigned flags = 0);
bool adopt(void* host_memory, size_t bytes, unsigned flags);  // false if it overlaps an allocation
void release(uint64_t address);
void release_all();

// The allocation that `address` lies in, or in whose margin it lies.
std::optional<Allocation> find(uint64_t address);

// Linux puts nothing in this range.
constexpr uint64_t first_address = uint64_t{0x2000} << 32, last_address = uint64_t{0x5000} << 32;

// True for any address that was or could be given out, so that it cannot be the program's own memory.
inline bool is_reserved(uint64_t address) { return address >= first_address && address < last_address; }

size_t capacity();
size_t bytes_in_use();
size_t heap_bytes_in_use();

// Says where an address lies, as in "8 bytes past the end of 400 bytes of device memory".
std::string describe(uint64_t address);

}  // namespace emulator::memory
