#include "emulator/runtime/modules.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <vector>

#include "emulator/memory/memory.h"
#include "emulator/runtime/call.h"
#include "emulator/runtime/device.h"
#include "emulator/runtime/fatbin.h"
#include "emulator/runtime/link_ptx.h"

namespace emulator::runtime {
namespace {

struct Binary {
  Fatbin fatbin;
  std::vector<std::string_view> sources;
  std::string linked;                                   // all of the sources, if there are several
  std::unique_ptr<Module> module;                       // once it is needed
  std::vector<std::pair<void**, const char*>> managed;  // the host's pointer to each, and its name
  bool managed_in_use = false;
};

struct Symbol {
  Binary* binary;
  const char* name;
  Function function = {};
};

struct Registry {
  std::vector<Binary*> binaries;
  std::map<const void*, Symbol> kernels, variables;
  std::vector<std::unique_ptr<Module>> retired;  // by a reset. An old graph may still point into them
  int architecture = 0;
};

Binary& binary_of(void** handle) { return *reinterpret_cast<Binary*>(handle); }

template <class T>
const T& load(Binary& binary, const T* (Module::*look_up)(std::string_view), const char* name) {
  if (!binary.module && !binary.sources.empty()) {
    if (binary.sources.size() > 1 && binary.linked.empty()) binary.linked = link_ptx(binary.sources);
    binary.module = std::make_unique<Module>(binary.linked.empty() ? binary.sources[0] : binary.linked);
  }
  if (const T* found = binary.module ? (*binary.module.*look_up)(name) : nullptr) return *found;
  throw Fault{Fault::unsupported,
              format("the program has no readable PTX for %s. Compile it with --no-compress "
                     "and -arch, and without a closed library's kernels",
                     name)};
}

void point_to_managed_variables(Binary& binary) {
  binary.managed_in_use = true;
  for (const auto& [pointer, name] : binary.managed) {
    *pointer = memory::pointer_to(load(binary, &Module::variable, name).address);
    the<Registry>().variables[*pointer] = {&binary, name};
  }
}

cudaFuncAttributes first_attributes(const Kernel& kernel, const Fatbin& fatbin) {
  const cudaDeviceProp& device = properties();
  cudaFuncAttributes has{};
  has.sharedSizeBytes = kernel.static_shared_bytes;
  has.localSizeBytes = kernel.local_bytes;
  has.numRegs = register_count(fatbin.cubin, kernel.name);
  has.ptxVersion = has.binaryVersion = fatbin.architecture;
  has.maxDynamicSharedSizeBytes = static_cast<int>(device.sharedMemPerBlock - has.sharedSizeBytes);
  has.preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  // A thread gets its registers 8 at a time, and each quarter of an SM holds whole warps.
  const int registers = std::max(8, (has.numRegs + 7) / 8 * 8);
  has.maxThreadsPerBlock = std::min(device.maxThreadsPerBlock, device.regsPerBlock / registers / 128 * 128);
  if (kernel.max_threads) has.maxThreadsPerBlock = std::min<int>(has.maxThreadsPerBlock, kernel.max_threads);
  if (const auto& cluster = kernel.required_cluster) {
    has.clusterDimMustBeSet = 1;
    has.requiredClusterWidth = cluster->x;
    has.requiredClusterHeight = cluster->y;
    has.requiredClusterDepth = cluster->z;
  }
  return has;
}

}  // namespace

std::string Function::readable_name() const {
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(kernel->name.c_str(), nullptr, nullptr, nullptr), free);
  return text ? text.get() : kernel->name;
}

Function& find_function(const void* host_address) {
  const auto found = the<Registry>().kernels.find(host_address);
  if (found == the<Registry>().kernels.end())
    fail(CUDART_VERSION >= 13000 ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction,
         "the function is not a __global__ one");
  auto& [binary, name, function] = found->second;
  if (!function.kernel) {
    function.kernel = &load(*binary, &Module::kernel, name);
    function.attributes = first_attributes(*function.kernel, binary->fatbin);
  }
  return function;
}

const Variable& find_variable(const void* host_address) {
  const auto found = the<Registry>().variables.find(host_address);
  if (found == the<Registry>().variables.end()) {
    fail(cudaErrorInvalidSymbol,
         "the symbol is not a __device__ or __constant__ variable. Pass the variable itself, with no & and "
         "no quotes");
  }
  return load(*found->second.binary, &Module::variable, found->second.name);
}

void* host_address_of_kernel(std::string_view name) {
  for (const auto& [address, symbol] : the<Registry>().kernels) {
    if (symbol.name == name) return const_cast<void*>(address);
  }
  throw Fault{Fault::launch_failure, "a kernel launches something that is not a __global__ function"};
}

int built_architecture() { return the<Registry>().architecture ? the<Registry>().architecture : 75; }

void reload_modules() {
  for (auto& entry : the<Registry>().kernels) entry.second.function = {};
  for (Binary* binary : the<Registry>().binaries) {
    the<Registry>().retired.push_back(std::move(binary->module));
    if (binary->managed_in_use) point_to_managed_variables(*binary);
  }
}

}  // namespace emulator::runtime

using namespace emulator::runtime;

extern "C" {

void** __cudaRegisterFatBinary(const FatbinWrapper* wrapper) {
  const Locked locked;
  auto* binary = new Binary;
  binary->fatbin = read_fatbin(wrapper->fatbin);
  const auto add_source = [&](const Fatbin& fatbin) {
    if (!fatbin.ptx.empty()) binary->sources.push_back(fatbin.ptx);
  };
  add_source(binary->fatbin);
  if (wrapper->version == FatbinWrapper::linked) {
    for (const void* const* part = wrapper->parts; part && *part; ++part) add_source(read_fatbin(*part));
  }
  Registry& registry = the<Registry>();
  registry.binaries.push_back(binary);
  registry.architecture = std::max(registry.architecture, binary->fatbin.architecture);
  return reinterpret_cast<void**>(binary);
}

void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}

void __cudaRegisterFunction(void** handle, const char* host_address, char*, const char* name, int, uint3*,
                            uint3*, dim3*, dim3*, int*) {
  const Locked locked;
  the<Registry>().kernels.insert({host_address, {&binary_of(handle), name}});
}

void __cudaRegisterVar(void** handle, char* host_address, char*, const char* name, int, size_t, int, int) {
  const Locked locked;
  the<Registry>().variables.insert({host_address, {&binary_of(handle), name}});
}

void __cudaRegisterManagedVar(void** handle, void** pointer, char*, const char* name, int, size_t, int, int) {
  const Locked locked;
  binary_of(handle).managed.emplace_back(pointer, name);
}

// Host code calls this before it first uses a __managed__ variable.
char __cudaInitModule(void** handle) {
  return query("a __managed__ variable", [&] { point_to_managed_variables(binary_of(handle)); }) ==
         cudaSuccess;
}
}
