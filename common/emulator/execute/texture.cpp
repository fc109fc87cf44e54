// Textures and surfaces. The runtime knows what their objects hold, and does the sampling.
#include "emulator/execute/access.h"

namespace emulator::machine {
namespace {

struct Geometry {
  uint8_t dimensions;
  bool layered, cube;
};

Geometry accept_geometry(Decoder& d) {
  constexpr Geometry geometries[] = {{1, false, false}, {2, false, false}, {3, false, false},
                                     {1, true, false},  {2, true, false},  {3, false, true},
                                     {3, true, true}};
  const int chosen = d.choose({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"});
  d.require(chosen >= 0);
  return geometries[chosen];
}

// [object, {layer, x, y, z}] becomes object, layer, x, y, z, with zeros for what it lacks.
Values read_place(Decoder& d, const Operand& place, Geometry geometry) {
  d.require(place.parts.size() == 1);
  Values values{d.address(place, Space::generic).base};
  const Values named =
      d.in_vector(place.parts[0], Type::b32, std::max<size_t>(place.parts[0].parts.size(), 1));
  if (!geometry.layered) values.push_back(d.constant(0));
  values.insert(values.end(), named.begin(), named.end());
  values.resize(2 + geometry.dimensions, d.constant(0));
  values.resize(5, d.constant(0));
  return values;
}

// An observer sees the reads as one load, of the widest type that fits them all.
void observe_texels(Warp& warp, const TexelPlace (&places)[warp_size]) {
  uint64_t addresses[warp_size], bits = 0;
  Mask lanes = 0;
  for (int lane = 0; lane < warp_size; ++lane) {
    addresses[lane] = places[lane].address;
    bits |= places[lane].address | places[lane].bytes;
    lanes |= places[lane].bytes != 0 ? lane_bit.of[lane] : 0;
  }
  const events::Access load{events::Space::global, Action::load, unsigned(bits & -bits), addresses, nullptr};
  if (lanes != 0 && !warp.observer->access(warp.step(lanes), load))
    warp.fail(first_lane(lanes), Fault::illegal_address, "could not read a texture");
}

// tex {r, g, b, a}, [object, {coordinates}], level        tld4 gathers one component of four texels.
void tex(Decoder& d) {
  const int gather = d.is("tld4") ? d.choose({"r", "g", "b", "a"}) : -1;
  const bool has_level = d.choose({"base", "level"}) == 1;
  const Geometry geometry = accept_geometry(d);
  d.require(d.accept("v4") && bits_of(d.type()) == 32 && d.operand_count() == 2U + has_level);
  const bool by_index = d.type() == Type::s32;
  Values sources = read_place(d, d.operand(1), geometry);
  sources.push_back(has_level ? d.in(2, Type::b32) : d.constant(0));
  d.emit(d.out_vector(d.operand(0), Type::b32, 4), sources,
         [=](Warp& warp, const Slot* operands, Mask lanes) {
           TexelPlace places[warp_size];
           for (const int lane : each(lanes)) {
             const auto source = [&](int k) { return warp.get(operands[4 + k], lane); };
             TextureRead read{source(0), geometry.dimensions, geometry.layered, geometry.cube, by_index};
             for (int axis = 0; axis < 3; ++axis) {
               read.index[axis] = int32_t(source(2 + axis));
               read.at[axis] = bit_cast<float>(source(2 + axis));
             }
             read.layer = int32_t(source(1));
             read.level = by_index ? float(int32_t(source(5))) : bit_cast<float>(source(5));
             read.gather = gather;
             uint32_t components[4];
             try {
               places[lane] = read_texture(read, components);
             } catch (const Fault& fault) {
               warp.fail(lane, fault.code, "could not read a texture: " + fault.message);
             }
             for (int k = 0; k < 4; ++k) warp.set(operands[k], lane, components[k]);
           }
           if (warp.observer != nullptr) observe_texels(warp, places);
         });
}

// suld {values}, [object, {coordinates}]        sust [object, {coordinates}], {values}
void surface(Decoder& d) {
  const bool stores = d.is("sust");
  d.require(d.accept("b"));
  accept_cache_hints(d);
  const Geometry geometry = accept_geometry(d);
  const Type type = d.type();
  const unsigned length = d.vector_length(), bytes = bytes_of(type);
  const bool traps = d.choose({"trap", "zero"}) == 0;
  d.require(bytes != 0);
  Values sources = stores ? d.in_vector(d.operand(1), type, length) : Values{};
  for (const Value value : read_place(d, d.operand(stores ? 0 : 1), geometry)) sources.push_back(value);
  d.emit(stores ? Values{} : d.out_vector(d.operand(0), type, length), sources,
         [=](Warp& warp, const Slot* operands, Mask lanes) {
           for (const int lane : each(lanes)) {
             const auto source = [&](int k) { return warp.get(operands[length + k], lane); };
             const uint64_t address = surface_address(source(0), source(2), source(3),
                                                      source(geometry.layered ? 1 : 4), length * bytes);
             if (address == 0 && traps) warp.fail(lane, Fault::illegal_address, "reached outside a surface");
             char outside[64] = {};
             char* place = address == 0 ? outside
                                        : locate_bytes(warp, lane, Space::global, address, length * bytes,
                                                       length * bytes, stores ? Action::store : Action::load);
             for (unsigned k = 0; k < length; ++k) {
               uint64_t value = stores ? warp.get(operands[k], lane) : 0;
               stores ? std::memcpy(place + k * bytes, &value, bytes)
                      : std::memcpy(&value, place + k * bytes, bytes);
               if (!stores) warp.set(operands[k], lane, value);
             }
           }
         });
}

}  // namespace

bool decode_texture(Decoder& d) {
  return d.dispatch({{"tex", tex}, {"tld4", tex}, {"suld", surface}, {"sust", surface}});
}

}  // namespace emulator::machine
