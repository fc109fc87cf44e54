// cp.async.bulk.tensor: a box of a tensor, whose rows lie one after the other in shared memory.
#include <algorithm>

#include "emulator/execute/bulk_copy.h"
#include "emulator/execute/formats.h"

namespace emulator::machine {
namespace {

constexpr unsigned piece = 16;  // the bytes that a swizzle keeps together
constexpr unsigned longest_row = 256 * 8;

// In the order of CUtensorMapDataType.
constexpr Type element_types[] = {Type::u8,  Type::u16,  Type::u32, Type::s32, Type::u64,
                                  Type::s64, Type::f16,  Type::f32, Type::f64, Type::bf16,
                                  Type::f32, Type::tf32, Type::tf32};

// A kernel can write a map of its own, so nothing that decides how far a copy reaches is taken on trust.
bool is_sound(const TensorMap& map, unsigned rank) {
  if (map.mark != TensorMap::valid || map.rank != rank || map.data_type >= std::size(element_types) ||
      map.element_bytes != bytes_of(element_types[map.data_type]) || map.swizzle > 3)
    return false;
  for (unsigned axis = 0; axis < rank; ++axis) {
    if (map.box[axis] == 0 || map.box[axis] > 256 || map.element_strides[axis] == 0) return false;
  }
  const unsigned row_bytes = map.box[0] * map.element_bytes;
  return row_bytes % piece == 0 && (map.swizzle == 0 || row_bytes <= piece << map.swizzle);
}

TensorMap read_map(const BulkCopy& copy, uint64_t address, unsigned rank) {
  TensorMap map;
  std::memcpy(&map, locate_bytes(copy.warp, copy.lane, Space::generic, address, sizeof map, 64, Action::load),
              sizeof map);
  if (!is_sound(map, rank)) {
    copy.warp.fail(copy.lane, Fault::illegal_instruction,
                   "used a tensor map that cuTensorMapEncodeTiled did not make, or that has another number "
                   "of dimensions");
  }
  return map;
}

// Outside the tensor a load gives zeros, or the NaN that the TMA has for every type.
void load_row(const BulkCopy& copy, const TensorMap& map, char* row, size_t bytes, uint64_t global,
              size_t first, size_t last) {
  const uint16_t filling = map.fill_with_nan ? 0x7ff7 : 0;
  for (size_t at = 0; at < bytes && last - first < bytes; at += 2) std::memcpy(row + at, &filling, 2);
  if (first == last) return;
  std::memcpy(row + first, copy.locate(Space::global, global + first, last - first, 1, false), last - first);
  for (size_t at = first; at < last && element_types[map.data_type] == Type::tf32; at += 4) {
    float value = 0;
    std::memcpy(&value, row + at, 4);
    const uint32_t rounded = from_double(value, Type::tf32);
    std::memcpy(row + at, &rounded, 4);
  }
}

}  // namespace

uint32_t copy_box(BulkCopy copy, uint64_t tensor_map, unsigned rank, const int32_t (&corner)[5],
                  uint32_t shared, bool to_shared) {
  const TensorMap map = read_map(copy, tensor_map, rank);
  if (copy.update) copy.update->type = element_types[map.data_type];
  const int64_t element = map.element_bytes, width = map.box[0];
  if (corner[0] * element % piece != 0 || (!to_shared && *std::min_element(corner, corner + rank) < 0)) {
    copy.warp.fail(copy.lane, Fault::illegal_instruction,
                   "asked the TMA for a box whose rows do not start at a multiple of 16 bytes, or to store a "
                   "box at a negative coordinate");
  }
  unsigned counts[5] = {}, rows = 1;
  for (unsigned axis = 1; axis < rank; ++axis) {
    rows *= counts[axis] = (map.box[axis] + map.element_strides[axis] - 1) / map.element_strides[axis];
  }
  const unsigned span = piece << map.swizzle, row_bytes = width * element, pitch = std::max(row_bytes, span);
  char* box = copy.locate(Space::shared, shared, size_t{rows} * pitch, 128, to_shared);

  // The part of each row that is inside the tensor. A store writes whole pieces, even past the end of a row.
  const int64_t row_end = to_shared ? map.sizes[0] : round_up(map.sizes[0], piece / element);
  const size_t first = std::clamp<int64_t>(-int64_t{corner[0]}, 0, width) * element;
  const size_t last = std::clamp<int64_t>(row_end - corner[0], 0, width) * element;
  for (unsigned number = 0; number < rows; ++number) {
    uint64_t global = map.address + corner[0] * element;
    bool inside = true;
    for (unsigned axis = 1, rest = number; axis < rank; rest /= counts[axis++]) {
      const uint64_t coordinate = corner[axis] + int64_t{rest % counts[axis]} * map.element_strides[axis];
      inside &= coordinate < map.sizes[axis];
      global += coordinate * map.strides[axis];
    }
    char row[longest_row];
    if (to_shared) load_row(copy, map, row, row_bytes, global, first, inside ? last : first);
    for (unsigned at = 0; at < row_bytes; at += piece) {
      char* place = box + (swizzled(shared + number * pitch + at, span) - shared);
      to_shared ? std::memcpy(place, row + at, piece) : std::memcpy(row + at, place, piece);
    }
    if (!to_shared && inside && first != last) {
      copy.move(copy.locate(Space::global, global + first, last - first, 1, true), row + first, last - first);
    }
  }
  return rows * row_bytes;
}

}  // namespace emulator::machine
