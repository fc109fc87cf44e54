// CUDA's error codes, each with the emulator's explanation.
#include <cstdarg>

#include "emulator/runtime.h"

namespace emulator {
namespace {

cudaError_t last_error = cudaSuccess;
cudaError_t pending_error = cudaSuccess;  // of a launch, and not yet returned by any call
cudaError_t explained_error = cudaSuccess;
OUTLIVES_STATICS std::string explanation;

struct Description {
  const char* name;
  const char* text;
};

Description describe(cudaError_t error) {
#define CASE(name, number, text) \
  case name: return {#name, text};
  switch (error) { EMULATOR_ERRORS(CASE) }
#undef CASE
  return {"unrecognized error code", "unrecognized error code"};
}

}  // namespace

std::string format(const char* pattern, ...) {
  char text[2048];
  va_list arguments;
  va_start(arguments, pattern);
  vsnprintf(text, sizeof text, pattern, arguments);
  va_end(arguments);
  return text;
}

std::string to_text(Site site) { return format("%s:%d", site.file, site.line); }
std::string to_text(uint3 index) { return format("(%u,%u,%u)", index.x, index.y, index.z); }

cudaError_t fail(cudaError_t error, const std::string& why) {
  if (pending_error != cudaSuccess) return cudaDeviceSynchronize();  // the earlier error is the cause
  explanation = describe(error).text + (": " + why);
  return last_error = explained_error = error;
}

void fail_launch(const Launch& launch, cudaError_t error, const std::string& why) {
  if (pending_error != cudaSuccess) return;
  pending_error =
      fail(error, format("%s, launched at %s: ", launch.name, to_text(launch.site).c_str()) + why);
}

bool fault_is_pending() { return pending_error >= cudaErrorIllegalAddress; }

}  // namespace emulator

cudaError_t cudaDeviceSynchronize() { return std::exchange(emulator::pending_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return emulator::last_error; }

cudaError_t cudaGetLastError() {
  emulator::pending_error = cudaSuccess;
  return std::exchange(emulator::last_error, cudaSuccess);
}

const char* cudaGetErrorName(cudaError_t error) { return emulator::describe(error).name; }

const char* cudaGetErrorString(cudaError_t error) {
  const bool explained = error != cudaSuccess && error == emulator::explained_error;
  return explained ? emulator::explanation.c_str() : emulator::describe(error).text;
}
