// cudaMemcpy and cudaMemset, which check both ends against what was allocated.
#include "emulator/runtime.h"

using namespace emulator;

namespace {

enum class Side { host, device, either };

struct Rows {
  const void* start;
  size_t pitch, width, height;
};

// What is wrong with one end of a copy, or nothing.
std::string complaint(const Rows& rows, Side side) {
  if (rows.start == nullptr) return "is a null pointer";
  if (rows.width > rows.pitch)
    return format("has rows of %zu bytes but a pitch of %zu", rows.width, rows.pitch);
  const Allocation* allocation = allocation_near(rows.start);
  if (allocation == nullptr) return side == Side::device ? "is host memory, or was freed" : "";
  if (allocation->kind == Memory::device && side == Side::host) return "is device memory";

  const size_t offset = static_cast<const char*>(rows.start) - allocation->start;
  const size_t bytes = (rows.height - 1) * rows.pitch + rows.width;
  if (offset <= allocation->bytes && bytes <= allocation->bytes - offset) return "";
  return format("has no room for %zu bytes at offset %td of its %zu", bytes, static_cast<ptrdiff_t>(offset),
                allocation->bytes);
}

// Calls that wait for the GPU also return the errors of earlier launches.
cudaError_t and_wait(cudaError_t result) { return result != cudaSuccess ? result : cudaDeviceSynchronize(); }

}  // namespace

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  static constexpr struct {
    const char* name;
    Side from, to;
  } directions[] = {{"cudaMemcpyHostToHost", Side::host, Side::host},
                    {"cudaMemcpyHostToDevice", Side::host, Side::device},
                    {"cudaMemcpyDeviceToHost", Side::device, Side::host},
                    {"cudaMemcpyDeviceToDevice", Side::device, Side::device},
                    {"cudaMemcpyDefault", Side::either, Side::either}};
  if (width == 0 || height == 0) return cudaSuccess;
  const auto& direction = directions[kind];
  const Rows target{to, to_pitch, width, height};
  const Rows source{from, from_pitch, width, height};
  const std::string bad_target = complaint(target, direction.to);
  const std::string bad_source = complaint(source, direction.from);
  if (!bad_target.empty() || !bad_source.empty()) {
    const bool swapped = complaint(target, direction.from).empty() && complaint(source, direction.to).empty();
    return fail(cudaErrorInvalidValue,
                format("in a %s, the %s %s%s", direction.name, bad_target.empty() ? "source" : "destination",
                       (bad_target.empty() ? bad_source : bad_target).c_str(),
                       swapped ? ". The arguments look swapped: the destination comes first" : ""));
  }
  enqueue(stream, [=] {
    for (size_t row = 0; row < height; ++row) {
      memmove(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch,
              width);
    }
  });
  return cudaSuccess;
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return and_wait(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind));
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return and_wait(cudaMemcpyAsync(to, from, bytes, kind));
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  if (width == 0 || height == 0) return cudaSuccess;
  const std::string bad = complaint({to, pitch, width, height}, Side::device);
  if (!bad.empty()) return fail(cudaErrorInvalidValue, "in a cudaMemset, the destination " + bad);
  enqueue(stream, [=] {
    for (size_t row = 0; row < height; ++row) memset(static_cast<char*>(to) + row * pitch, value, width);
  });
  return cudaSuccess;
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return cudaMemset2DAsync(to, pitch, value, width, height);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) { return cudaMemsetAsync(to, value, bytes); }
