// Reads the container in which nvcc stores a source file's device code, once for each architecture.
#pragma once

#include <string_view>

namespace emulator::runtime {

// What __cudaRegisterFatBinary is given.
struct FatbinWrapper {
  static constexpr int linked = 2;  // by -rdc=true: the PTX is then in the parts
  int magic = 0x466243b1, version = 1;
  const void* fatbin = nullptr;
  const void* const* parts = nullptr;  // ends with a null
};

// The code for the newest architecture in it.
struct Fatbin {
  int architecture = 0;
  std::string_view ptx;    // empty if there is none, or if it is compressed
  std::string_view cubin;  // the same for the machine code, an ELF file
};

Fatbin read_fatbin(const void* data);

// How many registers ptxas gave to each thread of a kernel, or 0 if the cubin does not say.
int register_count(std::string_view cubin, std::string_view kernel);

}  // namespace emulator::runtime
