#include "kernels.h"

#include <filesystem>
#include <fstream>
#include <map>
#include <utility>
#include <vector>

#include "arguments.h"
#include "emulator/runtime/fatbin.h"
#include "host_memory.h"

// What nvcc's own code calls, in NVIDIA's runtime and in the emulator alike.
extern "C" {
void** __cudaRegisterFatBinary(const emulator::runtime::FatbinWrapper*);
void __cudaRegisterFatBinaryEnd(void**);
void __cudaRegisterFunction(void**, const void*, char*, const char*, int, uint3*, uint3*, dim3*, dim3*, int*);
void __cudaRegisterVar(void**, void*, char*, const char*, int, size_t, int, int);
void __cudaRegisterManagedVar(void**, void**, char*, const char*, int, size_t, int, int);
char __cudaInitModule(void**);
}

namespace {

// CUDA knows each by the address of this.
struct Symbol {
  std::string name;
  void* managed = nullptr;  // CUDA sets it, for a __managed__ variable
};

// CUDA keeps pointers into all of this until the process has ended.
struct Module {
  std::string fatbin;
  emulator::runtime::FatbinWrapper wrapper{};
  void** handle = nullptr;
  bool complete = false;
  std::map<const void*, Symbol> symbols;        // by their addresses in the runner
  std::map<const void*, const void*> known_as;  // the same, to what CUDA is given for each
};

Module& module = *new Module;

// The others hold pointers, or belong to graphs.
bool is_plain(const cudaLaunchAttribute& attribute) {
  switch (attribute.id) {
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributeCooperative:
    case cudaLaunchAttributeClusterDimension:
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
    case cudaLaunchAttributeProgrammaticStreamSerialization:
    case cudaLaunchAttributePriority: return true;
    default: return false;
  }
}

// CUDA reads as many arguments as the kernel has, and as many bytes of each, whatever the runner has sent. So
// there is a pointer for the most that any kernel can have, and that much room behind each.
void** take_arguments(Message& call) {
  constexpr size_t most_bytes = 32 << 10;
  static std::vector<char> bytes(2 * most_bytes);
  static std::vector<void*> pointers(most_bytes, bytes.data());
  for (size_t count = 0, used = 0; !call.at_end(); ++count) {
    const std::string_view argument = call.take_text();
    if (argument.empty() || argument.size() > most_bytes - used) Message::refuse();
    pointers[count] = &bytes[used];
    used += argument.copy(&bytes[used], argument.size());
  }
  return pointers.data();
}

}  // namespace

void load_kernels(const char* fatbin) {
  module.fatbin.resize(std::filesystem::file_size(fatbin));
  if (!std::ifstream(fatbin).read(module.fatbin.data(), static_cast<std::streamsize>(module.fatbin.size())))
    throw std::runtime_error(std::string("cannot read ") + fatbin);
  module.wrapper.fatbin = module.fatbin.data();
  module.handle = __cudaRegisterFatBinary(&module.wrapper);
}

void declare(Call which, Message& call) {
  const auto* const in_runner = call.take<const void*>();
  const auto [entry, is_new] = module.symbols.try_emplace(in_runner, Symbol{std::string(call.take_text())});
  if (module.complete || !is_new) Message::refuse();
  Symbol& symbol = entry->second;
  char* const name = symbol.name.data();
  if (which == Call::declare_managed)
    return __cudaRegisterManagedVar(module.handle, &symbol.managed, name, name, 0, call.take<size_t>(), 0, 0);
  module.known_as[in_runner] = &symbol;
  if (which == Call::declare_kernel)
    return __cudaRegisterFunction(module.handle, &symbol, name, name, -1, nullptr, nullptr, nullptr, nullptr,
                                  nullptr);
  const auto bytes = call.take<size_t>();
  __cudaRegisterVar(module.handle, &symbol, name, name, 0, bytes, call.take_flag(), 0);
}

void end_declarations() {
  if (std::exchange(module.complete, true)) Message::refuse();
  __cudaRegisterFatBinaryEnd(module.handle);
}

const void* find_symbol(const void* in_runner) {
  const auto found = module.known_as.find(in_runner);
  return module.complete && found != module.known_as.end() ? found->second : nullptr;
}

void* locate_managed(const void* in_runner) {
  const auto found = module.symbols.find(in_runner);
  if (!module.complete || found == module.symbols.end()) Message::refuse();
  if (found->second.managed == nullptr) __cudaInitModule(module.handle);
  void* const variable = found->second.managed;
  size_t bytes = 0;
  cudaPointerAttributes attributes{};
  if (cudaGetSymbolSize(&bytes, variable) != cudaSuccess ||
      cudaPointerGetAttributes(&attributes, variable) != cudaSuccess ||
      attributes.type != cudaMemoryTypeManaged)
    throw std::runtime_error("its __managed__ variable " + found->second.name + " cannot be loaded");
  // As a symbol, it goes by its own address.
  if (module.known_as.emplace(variable, variable).second) share_with_runner(variable, bytes);
  return variable;
}

cudaError_t launch(Message& call) {
  const auto* const kernel = take_value<const void*>(call);
  cudaLaunchConfig_t config{
      call.take<dim3>(), call.take<dim3>(),    call.take<size_t>(), take_value<cudaStream_t>(call),
      nullptr,           call.take<unsigned>()};
  std::vector<cudaLaunchAttribute> attributes;
  while (attributes.size() < config.numAttrs) {
    if (!is_plain(attributes.emplace_back(call.take<cudaLaunchAttribute>())))
      throw std::runtime_error("a launch has an attribute that an exercise may not use");
  }
  config.attrs = attributes.data();
  return cudaLaunchKernelExC(&config, kernel, take_arguments(call));
}
