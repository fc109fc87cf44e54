// Arrays, and the texture and surface objects through which kernels read them. There are no mipmaps.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "emulator/machine.h"
#include "emulator/runtime/allocation.h"
#include "emulator/runtime/streams.h"

namespace emulator::runtime {
namespace {

// A texture or a surface.
struct Image {
  cudaResourceDesc resource{};
  cudaTextureDesc sampling{};
  cudaChannelFormatDesc format{};
  uint64_t address = 0;
  size_t pitch = 0;
  long size[3] = {1, 1, 1};

  uint64_t address_of(const long (&at)[3]) const {
    return address + at[0] * element_bytes(format) + (at[1] + at[2] * size[1]) * pitch;
  }
};

// Handles count from 1. The table never moves, so kernels read it with no lock.
constexpr size_t most_images = 1 << 16;
struct Images {
  Image* table[most_images] = {};
  size_t next = 0;
};

Image* find_image(uint64_t handle) {
  return handle - 1 < most_images ? the<Images>().table[handle - 1] : nullptr;
}

const Image& image_for_kernel(uint64_t handle) {
  if (const Image* image = find_image(handle)) return *image;
  throw Fault{Fault::illegal_address,
              "the texture or surface object was never created, or has been destroyed"};
}

Image& image_for_host(uint64_t handle) {
  require(find_image(handle), "the object was never created, or has been destroyed");
  return *find_image(handle);
}

void check_format(const cudaChannelFormatDesc& format) {
  if (format.f > cudaChannelFormatKindNone)
    throw Fault{Fault::unsupported, "packed and compressed channel formats are not supported"};
  const int bits = format.x;
  const bool known = format.f != cudaChannelFormatKindNone &&
                     (bits == 32 || bits == 16 || (bits == 8 && format.f != cudaChannelFormatKindFloat));
  if (!known || (format.y != 0 && format.y != bits) || format.z != format.w ||
      (format.z != 0 && format.z != format.y))
    fail(cudaErrorInvalidChannelDescriptor, "an element has 1, 2 or 4 equal channels of 8, 16 or 32 bits");
}

Image image_of(const cudaResourceDesc& resource) {
  Image image;
  image.resource = resource;
  const auto lay_out = [&](void* data, const cudaChannelFormatDesc& format, size_t pitch, cudaExtent extent) {
    image.address = memory::address_of(data);
    image.format = format;
    image.pitch = pitch;
    image.size[0] = extent.width, image.size[1] = extent.height, image.size[2] = extent.depth;
    const auto found = memory::find(image.address);
    require(found && found->holds(image.address), "the texture's data is not in device memory");
    require(extent.width > 0 && extent.height > 0, "the texture is empty");
  };
  if (resource.resType == cudaResourceTypeArray) {
    const cudaArray& array = checked(resource.res.array.array);
    lay_out(array.data, array.format, array.row_bytes(), {array.extent.width, array.rows(), array.slices()});
  } else if (resource.resType == cudaResourceTypeLinear) {
    const auto& linear = resource.res.linear;
    check_format(linear.desc);
    lay_out(linear.devPtr, linear.desc, 0, {linear.sizeInBytes / element_bytes(linear.desc), 1, 1});
  } else {
    require(resource.resType == cudaResourceTypePitch2D, "the type of resource is unknown");
    const auto& rows = resource.res.pitch2D;
    check_format(rows.desc);
    require(rows.pitchInBytes % 32 == 0, "the pitch must be a multiple of 32 bytes");
    lay_out(rows.devPtr, rows.desc, rows.pitchInBytes, {rows.width, rows.height, 1});
  }
  return image;
}

uint64_t add_image(const Image& image) {
  Images& images = the<Images>();
  for (size_t tried = 0; tried < most_images; ++tried) {
    const size_t slot = images.next++ % most_images;
    if (images.table[slot]) continue;
    images.table[slot] = new Image(image);
    return slot + 1;
  }
  fail(cudaErrorMemoryAllocation, "the emulator holds %zu textures and surfaces at most", most_images);
}

cudaError_t destroy_image(const char* name, uint64_t handle) {
  return call(name, [&] {
    if (handle == 0) return;
    finish_all_work();
    delete &image_for_host(handle);
    the<Images>().table[handle - 1] = nullptr;
  });
}

// ---- Sampling

// Integers are exact in a double, so one type serves every format.
struct Texel {
  double channel[4] = {};
  uint64_t address = 0;  // 0 outside the image
};

bool gives_floats(const Image& image) {
  return image.format.f == cudaChannelFormatKindFloat ||
         image.sampling.readMode == cudaReadModeNormalizedFloat;
}

double half_value(uint32_t bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  const double size = exponent == 31
                          ? (fraction ? NAN : INFINITY)
                          : std::ldexp(exponent ? fraction + 1024 : fraction, std::max(exponent, 1) - 25);
  return bits >> 15 ? -size : size;
}

double channel_value(const Image& image, const char* bytes) {
  const int width = image.format.x;
  uint32_t bits = 0;
  memcpy(&bits, bytes, width / 8);
  if (image.format.f == cudaChannelFormatKindFloat)
    return width == 16 ? half_value(bits) : __builtin_bit_cast(float, bits);
  const bool is_signed = image.format.f == cudaChannelFormatKindSigned;
  const double value = is_signed && bits >> (width - 1) ? bits - std::ldexp(1, width) : bits;
  return gives_floats(image) ? std::max(-1.0, value / (std::ldexp(1, width - is_signed) - 1)) : value;
}

Texel texel_at(const Image& image, const long (&at)[3], const float* border) {
  Texel texel;
  for (int axis = 0; axis < 3; ++axis) {
    if (at[axis] >= 0 && at[axis] < image.size[axis]) continue;
    if (border) std::copy_n(border, 4, texel.channel);
    return texel;
  }
  const uint64_t address = image.address_of(at);
  const size_t bytes = element_bytes(image.format), channel_bytes = image.format.x / 8;
  const auto found = memory::find(address);
  if (!found || !found->holds(address, bytes))
    throw Fault{Fault::illegal_address, "a texel is " + memory::describe(address)};
  texel.address = address;
  for (size_t c = 0; c < bytes / channel_bytes; ++c)
    texel.channel[c] = channel_value(image, found->storage_of(address) + c * channel_bytes);
  return texel;
}

// Brings an index into the image, unless the mode is `border`. Wrapping and mirroring need normalized
// coordinates.
long addressed(long index, long size, cudaTextureAddressMode mode, bool normalized) {
  if (mode == cudaAddressModeBorder) return index;
  if (mode == cudaAddressModeClamp || !normalized) return std::clamp(index, 0L, size - 1);
  const long period = mode == cudaAddressModeMirror ? 2 * size : size;
  const long within = (index % period + period) % period;
  return within < size ? within : period - 1 - within;
}

// A direction picks the face of the cube that it points at, and a place on that face.
TextureRead on_cube_face(TextureRead read) {
  const auto [x, y, z] = read.at;
  const float major = std::max({std::abs(x), std::abs(y), std::abs(z)});
  const int face = std::abs(z) == major ? 4 + (z < 0) : std::abs(y) == major ? 2 + (y < 0) : x < 0;
  const float s[] = {-z, z, x, x, x, -x}, t[] = {-y, -y, z, -z, -y, -y};
  read.at[0] = (s[face] / major + 1) / 2;
  read.at[1] = (t[face] / major + 1) / 2;
  read.layer = read.layer * 6 + face;
  read.dimensions = 2;
  return read;
}

Texel sample(const Image& image, const TextureRead& read) {
  const cudaTextureDesc& how = image.sampling;
  const bool blends = how.filterMode == cudaFilterModeLinear || read.gather >= 0;
  const long layer = std::min<long>(static_cast<unsigned>(read.layer), image.size[2] - 1);
  long index[3][2] = {{}, {}, {layer, layer}};  // of the texels on both sides of the point
  double weight[3] = {};                        // of the second
  // The hardware reads a 1D texture as a 2D one at y = 0, so it blends the only row with the border.
  const int dimensions = std::max(read.dimensions, 2);
  for (int axis = 0; axis < dimensions; ++axis) {
    double at = (axis < read.dimensions ? read.at[axis] : 0) *
                static_cast<double>(how.normalizedCoords || read.cube ? image.size[axis] : 1);
    at = std::isnan(at) ? 0 : std::clamp(at, -1e15, 1e15);
    if (blends) at = std::round((at - 0.5) * 256) / 256;  // the hardware's weights have 8 bits
    const auto mode = read.cube ? cudaAddressModeClamp : how.addressMode[axis];
    for (const int side : {0, 1})
      index[axis][side] =
          addressed(std::lround(std::floor(at)) + side, image.size[axis], mode, how.normalizedCoords);
    if (blends) weight[axis] = at - std::floor(at);
  }
  const auto corner = [&](int sides) {
    return texel_at(image, {index[0][sides & 1], index[1][sides >> 1 & 1], index[2][sides >> 2]},
                    how.borderColor);
  };
  Texel result;
  if (read.gather >= 0) {
    constexpr int order[] = {2, 3, 1, 0};
    for (int c = 0; c < 4; ++c) result.channel[c] = corner(order[c]).channel[read.gather];
    result.address = corner(0).address;
    return result;
  }
  if (!blends) return corner(0);
  for (int sides = 0; sides < 1 << dimensions; ++sides) {
    double share = 1;
    for (int axis = 0; axis < dimensions; ++axis)
      share *= sides >> axis & 1 ? weight[axis] : 1 - weight[axis];
    if (share == 0) continue;
    const Texel texel = corner(sides);
    if (result.address == 0) result.address = texel.address;
    for (int c = 0; c < 4; ++c) result.channel[c] += share * texel.channel[c];
  }
  return result;
}

}  // namespace
}  // namespace emulator::runtime

using namespace emulator::runtime;

emulator::TexelPlace emulator::read_texture(const TextureRead& read, uint32_t (&components)[4]) {
  const Image& image = image_for_kernel(read.object);
  const long third = read.layered ? read.layer : read.index[2];
  const Texel texel = read.by_index ? texel_at(image, {read.index[0], read.index[1], third}, nullptr)
                                    : sample(image, read.cube ? on_cube_face(read) : read);
  for (int c = 0; c < 4; ++c) {
    components[c] = gives_floats(image) ? __builtin_bit_cast(uint32_t, static_cast<float>(texel.channel[c]))
                                        : static_cast<uint32_t>(static_cast<int64_t>(texel.channel[c]));
  }
  if (texel.address == 0 || image.resource.resType == cudaResourceTypeArray) return {};
  return {texel.address, element_bytes(image.format)};
}

uint64_t emulator::surface_address(uint64_t object, int x, int y, int z, size_t bytes) {
  const Image& image = image_for_kernel(object);
  const bool inside =
      x >= 0 && x + bytes <= image.pitch && y >= 0 && y < image.size[1] && z >= 0 && z < image.size[2];
  return inside ? image.address_of({0, y, z}) + x : 0;
}

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* result, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
  return call(__func__, [&] {
    check_format(at(format));
    require(result && extent.width > 0, "the pointer is null, or the width is 0");
    auto array = std::make_unique<cudaArray>();
    array->format = *format;
    array->extent = extent;
    array->flags = flags;
    const size_t elements = product(extent.width, product(array->rows(), array->slices()));
    array->data = allocate(product(elements, element_bytes(*format)), emulator::memory::Kind::device);
    *result = array.release();
  });
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return call(__func__, [&] {
    if (!array) return;
    synchronize_device();
    emulator::memory::release(emulator::memory::address_of(checked(array).data));
    delete array;
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  return call(__func__, [&] {
    give(format, checked(array).format);
    give(extent, array->extent);
    give(flags, array->flags);
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return call(__func__, [&] { at(format) = checked(array).format; });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  return call(__func__, [&] {
    if (view || at(sampling).sRGB)
      throw emulator::Fault{emulator::Fault::unsupported,
                            "resource views and sRGB textures are not supported"};
    Image image = image_of(at(resource));
    image.sampling = *sampling;
    const bool integers = image.format.f != cudaChannelFormatKindFloat;
    if (sampling->readMode == cudaReadModeNormalizedFloat && integers && image.format.x == 32)
      fail(cudaErrorInvalidNormSetting, "only integers of 8 or 16 bits can be read as fractions");
    if (sampling->filterMode == cudaFilterModeLinear && !gives_floats(image) &&
        resource->resType != cudaResourceTypeLinear)
      fail(cudaErrorInvalidFilterSetting, "only a texture that gives floats can blend them");
    at(texture) = add_image(image);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
  return call(__func__, [&] {
    require(at(resource).resType == cudaResourceTypeArray, "a surface needs an array");
    at(surface) = add_image(image_of(*resource));
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) { return destroy_image(__func__, texture); }
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) { return destroy_image(__func__, surface); }

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t texture) {
  return call(__func__, [&] { at(resource) = image_for_host(texture).resource; });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t texture) {
  return call(__func__, [&] { at(sampling) = image_for_host(texture).sampling; });
}
