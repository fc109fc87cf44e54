// Arithmetic on remainders, for integer_gram.h.
#pragma once

#include <cstdint>

#include "harness/rung.h"

constexpr int moduli = 8;

__host__ __device__ constexpr unsigned modulus(int m) {
  constexpr unsigned all[moduli] = {256, 255, 253, 251, 247, 241, 239, 233};
  return all[m];
}

// Their product, which is 2^63.6.
__host__ __device__ constexpr uint64_t product_of_moduli() {
  uint64_t product = 1;
  for (int m = 0; m < moduli; ++m) product *= modulus(m);
  return product;
}

// A table that the compiler works out, with an entry for each modulus.
struct Modulus {
  unsigned value, inverse;  // 2^32 / value, rounded up
  unsigned byte_weights;    // the remainders of 1, 2^8, 2^16 and 2^24, a byte each
  unsigned unbias;          // the remainder of -2^31
  uint64_t fraction;        // see from_remainders: its first 64 bits,
  unsigned fraction_tail;   // and the next 16

  __host__ __device__ constexpr explicit Modulus(int m)
      : value(modulus(m)),
        inverse(~0U / value + 1),
        byte_weights(1 | 256 % value << 8 | 65536 % value << 16 | (1 << 24) % value << 24),
        unbias(value - (1U << 31) % value),
        fraction(0),
        fraction_tail(0) {
    // The fraction is share / value, where `share` times the other moduli leaves the remainder 1.
    uint64_t share = 1;
    while (product_of_moduli() / value % value * share % value != 1) ++share;
    const uint64_t rest = (~0ULL % value + 1) * share;
    fraction = ~0ULL / value * share + rest / value;
    fraction_tail = (rest % value << 16) / value;
  }

  // The remainder of x - 2^31. dp4a's sum of weighted bytes has the same one, and is small enough for a
  // multiplication to divide it exactly.
  __device__ unsigned of_biased(unsigned x) const {
    const unsigned small = __dp4a(x, byte_weights, unbias);
    return small - __umulhi(small, inverse) * value;
  }
};

// Calls visit(m, the m-th Modulus), with both known at compile time.
template <int m = 0, class Visit>
__device__ __forceinline__ void for_each_modulus(Visit visit) {
  constexpr Modulus constants(m);
  visit(m, constants);
  if constexpr (m + 1 < moduli) for_each_modulus<m + 1>(visit);
}

// The Chinese remainder theorem, divided by the product of the moduli: x / product is the sum of each
// remainder times a constant fraction, apart from a whole number. In 64-bit fixed point, that number
// overflows and is gone.
template <class Remainder>
__device__ __forceinline__ double from_remainders(Remainder remainder) {
  uint64_t sum = 0;
  unsigned tail = 1 << 15;  // to round to nearest
  for_each_modulus([&](int m, const Modulus& modulus) {
    sum += remainder(m) * modulus.fraction;
    tail += remainder(m) * modulus.fraction_tail;
  });
  constexpr double unit = product_of_moduli() * 0x1p-64;
  return static_cast<double>(static_cast<int64_t>(sum + (tail >> 16))) * unit;
}

// Sixteen remainders as bytes, and the e-th of them again.
template <class Remainder>
__device__ __forceinline__ uint4 pack_bytes(Remainder remainder) {
  const auto word = [&](int e) {
    return remainder(e) + (remainder(e + 1) << 8) + (remainder(e + 2) << 16) + (remainder(e + 3) << 24);
  };
  return {word(0), word(4), word(8), word(12)};
}

__device__ __forceinline__ unsigned byte_of(uint4 bytes, int e) {
  const unsigned words[] = {bytes.x, bytes.y, bytes.z, bytes.w};
  return words[e / 4] >> e % 4 * 8 & 0xff;
}
