// The machine that runs PTX, as the CUDA runtime sees it. The first half is what the machine offers, and the
// second half what it needs from the runtime.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace emulator {

struct Dim3 {
  unsigned x = 1, y = 1, z = 1;
  uint64_t count() const { return uint64_t{x} * y * z; }
};

// Why a kernel could not be loaded, or stopped early. It is thrown.
struct Fault : std::exception {
  enum Code {  // the values of cudaError_t
    invalid_ptx = 218,
    illegal_address = 700,
    deadlock = 702,  // a GPU would hang, until a watchdog gave this error
    assertion = 710,

    illegal_instruction = 715,
    misaligned_address = 716,
    invalid_address_space = 717,
    launch_failure = 719,
    unsupported = 801,
  };
  Fault(Code code, std::string message) : code(code), message(std::move(message)) {}
  const char* what() const noexcept override { return message.c_str(); }

  Code code;
  std::string message;  // with the kernel, the source line and the thread; no newline at its end
};

struct Code;  // a kernel's decoded instructions

// What a kernel takes and needs.
struct Kernel {
  struct Parameter {
    size_t offset, bytes;
  };
  std::string name;  // mangled
  std::vector<Parameter> parameters;
  size_t parameter_bytes = 0;
  size_t static_shared_bytes = 0;
  size_t local_bytes = 0;                // for each thread, calls aside
  unsigned max_threads = 0;              // from __launch_bounds__, or 0
  std::optional<Dim3> required_block;    // .reqntid
  std::optional<Dim3> required_cluster;  // from __cluster_dims__
  std::shared_ptr<const Code> code;
};

// A __device__, __constant__ or __managed__ variable, or a string that a kernel prints.
struct Variable {
  enum Kind { global, constant, managed };
  std::string name;  // mangled
  Kind kind = global;
  size_t bytes = 0, alignment = 1;
  uint64_t address = 0;
};

// The PTX of one source file. Nothing is read before it is asked for, so an unused module costs nothing.
class Module {
 public:
  explicit Module(std::string_view ptx);  // the text must outlive the module
  ~Module();

  int architecture();  // 90 for `.target sm_90a`

  // These two return nullptr for a name that the module lacks, and throw a Fault for PTX that is not
  // supported. A variable gets its memory and its initial value when it is first asked for, here or by a
  // kernel. What they return lives as long as the module.
  const Kernel* kernel(std::string_view name);
  const Variable* variable(std::string_view name);

  struct Contents;

 private:
  std::unique_ptr<Contents> contents_;
};

// The runtime has checked a launch against the device's limits before it gets here.
struct Launch {
  const Kernel* kernel = nullptr;
  Dim3 grid, block, cluster;
  size_t dynamic_shared_bytes = 0;
  const void* parameters = nullptr;  // laid out as kernel->parameters says
  bool cooperative = false;
  int architecture = 90;         // of the emulated GPU: it decides how tensor cores round
  unsigned multiprocessors = 1;  // for %nsmid and %smid
  unsigned resident_blocks = 1;  // how many the GPU holds at once: no more than these may wait for each other
  size_t stack_bytes = 1024;     // cudaLimitStackSize, which bounds recursion
};

// Runs the whole grid, on the host's cores, and returns when it has ended. Throws the first Fault. Calls from
// several host threads take turns.
void run(const Launch& launch);

// ---------------------------------------------------------------------------------------------------------
// The runtime defines the functions below. Several host threads may call them at once.

// Addresses [begin, end) that a kernel may use, and where the byte at `begin` lies in the host's memory.
struct Region {
  uint64_t begin = 0, end = 0;
  char* host = nullptr;
  bool is_constant = false;  // a __constant__ variable
};

// The region that holds `address`, or an empty one. The machine remembers answers until its launch ends, so
// this need not be quick.
Region find_region(uint64_t address);

// For a fault's message, such as "4 bytes past the end of an allocation of 400 bytes" or "in host memory".
std::string describe_address(uint64_t address);

// Gives zeroed memory to a variable, whose address is not yet set, and returns its device address.
uint64_t allocate_variable(const Variable& variable);

// What a kernel's printf has printed. The machine does the formatting.
void device_print(std::string_view text);

// A kernel's malloc (0 when the heap is full) and free (false for a pointer that malloc did not give).
uint64_t device_malloc(size_t bytes);
bool device_free(uint64_t address);

// One thread's read of a texture object.
struct TextureRead {
  uint64_t object = 0;
  int dimensions = 1;
  bool layered = false, cube = false;
  bool by_index = false;  // tex1Dfetch and its like give `index`; the others give `at`
  int index[3] = {};
  float at[3] = {};
  int layer = 0;
  float level = 0;  // of a mipmap
  int gather = -1;  // the component that tex2Dgather wants
};

// Where in global memory a read found its texel, or the first of those that it blends. No bytes for a read
// outside the texture, or of a CUDA array, whose layout on a GPU is private.
struct TexelPlace {
  uint64_t address = 0;
  size_t bytes = 0;
};

// Gives four components, as the bits of floats or integers. Throws a Fault, to which the machine adds the
// line and the thread.
TexelPlace read_texture(const TextureRead& read, uint32_t (&components)[4]);

// The address of `bytes` bytes of a surface object, with x in bytes and z the layer or depth; or 0 outside.
uint64_t surface_address(uint64_t object, int x, int y, int z, size_t bytes);

// What cuTensorMapEncodeTiled writes into a CUtensorMap. The enumerations have the values of cuda.h.
struct TensorMap {
  static constexpr uint32_t valid = 0x70616d74;
  uint32_t mark = valid;
  uint8_t data_type = 0, element_bytes = 0, rank = 0;
  uint8_t swizzle = 0;        // 0 for none, then 32, 64 and 128 bytes
  uint8_t fill_with_nan = 0;  // and not with zeros, outside the tensor
  uint8_t element_strides[5] = {};
  uint16_t box[5] = {};
  uint64_t address = 0;
  uint64_t sizes[5] = {};
  uint64_t strides[5] = {};  // in bytes; strides[0] is element_bytes
};
static_assert(sizeof(TensorMap) <= 128);

}  // namespace emulator
