// A CPU loads a float4 from any address, but a GPU only from a multiple of 16. Kernels are compiled with
// -fsanitize=alignment, and this file takes the place of that sanitizer's library.
#include "emulator/runtime.h"
#include "emulator/ubsan.h"

extern "C" [[noreturn]] void __ubsan_handle_type_mismatch_v1_abort(void* data, void* pointer) {
  using namespace emulator;
  const auto& check = *static_cast<const ubsan::TypeMismatch*>(data);
  const size_t alignment = size_t{1} << check.log_alignment;
  const size_t excess = reinterpret_cast<size_t>(pointer) % alignment;
  const auto access = [&] {
    return format("at %s:%u, %s accesses a %s at %p", check.location.file, check.location.line,
                  running_thread().c_str(), check.type->name, pointer);
  };
  // Under the whole of -fsanitize=undefined, null pointers and objects that are too small also come here.
  if (excess == 0) fault(cudaErrorIllegalAddress, [&] { return access() + ", where there is none"; });
  fault(cudaErrorMisalignedAddress, [&] {
    return access() + format(", %zu bytes past a multiple of %zu. A GPU needs it aligned", excess, alignment);
  });
}

extern "C" void __ubsan_handle_type_mismatch_v1(void* data, void* pointer) {
  __ubsan_handle_type_mismatch_v1_abort(data, pointer);
}
