// The program that the emulator serves. That is this process, unless a `client` is set: the grader keeps a
// submission's host code in another process, and passes its calls on.
#pragma once

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <string>
#include <vector>

namespace emulator {

// What messages need to know about the host code. Its answers change only their words.
class Client {
 public:
  virtual std::string executable() = 0;
  virtual std::vector<uintptr_t> calls() = 0;  // those in progress, innermost first, as offsets_in_executable
  virtual bool has_mapped(uint64_t address) = 0;

 protected:
  ~Client() = default;
};

inline Client* client = nullptr;

inline bool is_host_memory(uint64_t address) {
  if (client != nullptr) return client->has_mapped(address);
  return msync(reinterpret_cast<void*>(address - address % getpagesize()), 1, MS_ASYNC) == 0;
}

// Where instructions of this process lie in its executable. Those in shared libraries are left out.
inline std::vector<uintptr_t> offsets_in_executable(const std::vector<uintptr_t>& code) {
  std::vector<uintptr_t> offsets;
  for (const uintptr_t address : code) {
    Dl_info info;
    link_map* object = nullptr;
    if (dladdr1(reinterpret_cast<void*>(address), &info, reinterpret_cast<void**>(&object),
                RTLD_DL_LINKMAP) != 0 &&
        *object->l_name == '\0')
      offsets.push_back(address - object->l_addr);
  }
  return offsets;
}

}  // namespace emulator
