// The calls that nvcc's own code makes: it declares each kernel and variable, and launches kernels.
#include <map>
#include <vector>

#include "ask.h"
#include "emulator/parse/function.h"
#include "emulator/runtime/fatbin.h"

namespace {

struct Module {
  emulator::ptx::Outline outline;
  std::map<const void*, std::vector<size_t>> parameter_bytes = {};  // of each kernel
  std::vector<void**> managed = {};                                 // the host's pointer to each variable
};

Module* module = nullptr;
std::vector<cudaLaunchConfig_t>& open_brackets() {  // an argument of a launch may itself launch a kernel
  static auto& stack = *new std::vector<cudaLaunchConfig_t>;
  return stack;
}

// A launch gives only a pointer to each argument. Their sizes are in the PTX.
std::vector<size_t> read_parameter_bytes(const char* kernel) {
  emulator::ptx::Function function;
  emulator::ptx::parse_function(module->outline, module->outline.functions.at(kernel), function);
  std::vector<size_t> sizes;
  sizes.reserve(function.parameters.size());
  for (const auto* parameter : function.parameters) sizes.push_back(parameter->bytes);
  return sizes;
}

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(const emulator::runtime::FatbinWrapper* wrapper) {
  module = new Module{emulator::ptx::Outline(emulator::runtime::read_fatbin(wrapper->fatbin).ptx)};
  return nullptr;
}

void __cudaRegisterFunction(void**, const void* kernel, char*, const char* name, int, uint3*, uint3*, dim3*,
                            dim3*, int*) {
  module->parameter_bytes[kernel] = read_parameter_bytes(name);
  ask(Message::of(Call::declare_kernel, kernel, std::string_view(name)));
}

void __cudaRegisterVar(void**, const void* variable, char*, const char* name, int, size_t bytes, int constant,
                       int) {
  ask(Message::of(Call::declare_variable, variable, std::string_view(name), bytes, constant != 0));
}

void __cudaRegisterManagedVar(void**, void** pointer, char*, const char* name, int, size_t bytes, int, int) {
  module->managed.push_back(pointer);
  ask(Message::of(Call::declare_managed, pointer, std::string_view(name), bytes));
}

void __cudaRegisterFatBinaryEnd(void**) { ask(Message::of(Call::end_declarations)); }
void __cudaUnregisterFatBinary(void**) {}

// Host code calls this before it first uses a __managed__ variable.
char __cudaInitModule(void**) {
  for (void** pointer : module->managed)
    *pointer = ask(Message::of(Call::locate_managed, pointer)).take<void*>();
  return 1;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  open_brackets().push_back({grid, block, shared_bytes, stream, nullptr, 0});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, cudaStream_t* stream) {
  if (open_brackets().empty()) throw std::runtime_error("a kernel was called without <<<>>>");
  const cudaLaunchConfig_t given = open_brackets().back();
  open_brackets().pop_back();
  *grid = given.gridDim;
  *block = given.blockDim;
  *shared_bytes = given.dynamicSmemBytes;
  *stream = given.stream;
  return cudaSuccess;
}

// The handle of a kernel is its address on the host.
cudaError_t __cudaGetKernel(const void** handle, const void* kernel) {
  *handle = kernel;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  const cudaLaunchConfig_t config{grid, block, shared_bytes, stream, nullptr, 0};
  return cudaLaunchKernelExC(&config, kernel, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeCooperative;
  attribute.val.cooperative = 1;
  const cudaLaunchConfig_t config{grid, block, shared_bytes, stream, &attribute, 1};
  return cudaLaunchKernelExC(&config, kernel, arguments);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  Message call = Message::of(Call::launch, kernel, config->gridDim, config->blockDim,
                             config->dynamicSmemBytes, config->stream, config->numAttrs);
  for (unsigned i = 0; i < config->numAttrs; ++i) call.put(config->attrs[i]);
  for (const size_t bytes : module->parameter_bytes[kernel])
    call.put(std::string_view(static_cast<const char*>(*arguments++), bytes));
  return ask(std::move(call)).take<cudaError_t>();
}
