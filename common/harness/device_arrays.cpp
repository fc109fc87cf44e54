#include "harness/device_arrays.h"

#include <cuda_runtime.h>

#include <algorithm>
#include <cstring>

#include "basics/check.h"
#include "harness/text.h"

static void copy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  if (bytes > 0) CUDA_CHECK(cudaMemcpy(to, from, bytes, kind));
}

// Compares bits, so that an input that holds NaN equals itself.
static std::string changed_input(const GuardedBuffer& buffer, const HostArray<real>& input,
                                 const char* name) {
  const HostArray<real> piece(std::min<size_t>(input.size(), 1 << 20));
  for (size_t start = 0; start < input.size(); start += piece.size()) {
    const size_t bytes = std::min(piece.size(), input.size() - start) * sizeof(real);
    copy(piece.data(), static_cast<real*>(buffer.data()) + start, bytes, cudaMemcpyDeviceToHost);
    const auto* now = reinterpret_cast<const char*>(piece.data());
    const auto* before = reinterpret_cast<const char*>(&input[start]);
    if (std::memcmp(now, before, bytes) == 0) continue;
    const size_t i = (std::mismatch(now, now + bytes, before).first - now) / sizeof(real);
    return formatted("it changed the input %s, first at index %zu, from %g to %g", name, start + i,
                     input[start + i], piece[i]);
  }
  return "";
}

DeviceArrays::DeviceArrays(const Problem& problem, const Size& size, const HostArrays<real>& inputs,
                           bool guarded)
    : problem_(problem), inputs_(inputs) {
  Arrays<real> arrays{problem, size, {}};
  for (size_t a = 0; a < inputs.size(); ++a) {
    const Array& array = problem.arrays[a];
    const size_t bytes = problem.count(array, size) * sizeof(real);
    arrays.pointers.push_back(static_cast<real*>(buffers_.emplace_back(array.name, bytes, guarded).data()));
    originals_.emplace_back(formatted("the copy of %s", array.name), array.role == Role::in_place ? bytes : 0,
                            false);
  }
  problem.rung_arguments(arrays, arguments_);
}

double DeviceArrays::bytes_needed(const Problem& problem, const Size& size) {
  double bytes = 0;
  for (const Array& array : problem.arrays) {
    bytes += static_cast<double>(problem.count(array, size)) * sizeof(real) *
             (array.role == Role::in_place ? 2 : 1);
  }
  return bytes;
}

void DeviceArrays::wipe() const {
  for (size_t a = 0; a < buffers_.size(); ++a) {
    buffers_[a].poison();
    buffers_[a].write_guards();
    copy(originals_[a].data(), inputs_[a].data(), originals_[a].bytes(), cudaMemcpyHostToDevice);
  }
}

void DeviceArrays::upload() const {
  for (size_t a = 0; a < buffers_.size(); ++a) {
    copy(buffers_[a].data(), inputs_[a].data(), inputs_[a].size() * sizeof(real), cudaMemcpyHostToDevice);
  }
}

void DeviceArrays::reset() const {
  for (size_t a = 0; a < buffers_.size(); ++a) {
    copy(buffers_[a].data(), originals_[a].data(), originals_[a].bytes(), cudaMemcpyDeviceToDevice);
    if (!problem_.arrays[a].is_given()) buffers_[a].poison();
  }
}

void DeviceArrays::download(HostArrays<real>& outputs) const {
  outputs.resize(buffers_.size());
  for (size_t a = 0; a < buffers_.size(); ++a) {
    if (!problem_.arrays[a].is_result()) continue;
    if (outputs[a].data() == nullptr) outputs[a] = HostArray<real>(buffers_[a].bytes() / sizeof(real));
    copy(outputs[a].data(), buffers_[a].data(), buffers_[a].bytes(), cudaMemcpyDeviceToHost);
  }
}

std::string DeviceArrays::damage() const {
  for (size_t a = 0; a < buffers_.size(); ++a) {
    const Array& array = problem_.arrays[a];
    std::string damage = buffers_[a].damage();
    if (damage.empty() && array.role == Role::input)
      damage = changed_input(buffers_[a], inputs_[a], array.name);
    if (!damage.empty()) return damage;
  }
  return "";
}
