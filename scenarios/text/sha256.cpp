// FIPS 180-4. Boost has no SHA-2, and OpenSSL takes longer to load than a small scenario takes to run.
#include "scenarios/text/sha256.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace clustersim {
namespace {

constexpr std::size_t sha_block = 64;
using ShaState = std::array<std::uint32_t, 8>;
using ShaWords = std::array<std::uint32_t, 64>;

// The standard's constants are the first 32 fraction bits of the roots of the first primes.
template <class Words>
Words prime_root_bits(double power) {
  Words words{};
  int prime = 1;
  for (std::uint32_t& word : words) {
    for (int divisor = 0; divisor != prime;) {
      ++prime;
      divisor = 2;
      while (prime % divisor != 0) ++divisor;
    }
    const double root = std::pow(prime, power);
    word = static_cast<std::uint32_t>((root - std::floor(root)) * 0x1p32);
  }
  return words;
}

void absorb_block(ShaState& state, std::string_view block) {
  using std::rotr;
  static const auto constants = prime_root_bits<ShaWords>(1.0 / 3);
  ShaWords w{};
  for (std::size_t i = 0; i < sha_block; ++i) w[i / 4] = (w[i / 4] << 8U) | static_cast<unsigned char>(block[i]);
  for (std::size_t i = 16; i < w.size(); ++i) {
    w[i] = w[i - 16] + (rotr(w[i - 15], 7) ^ rotr(w[i - 15], 18) ^ (w[i - 15] >> 3U)) + w[i - 7] +
           (rotr(w[i - 2], 17) ^ rotr(w[i - 2], 19) ^ (w[i - 2] >> 10U));
  }
  ShaState next = state;
  for (std::size_t i = 0; i < w.size(); ++i) {
    const auto [a, b, c, d, e, f, g, h] = next;
    const std::uint32_t t1 = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + w[i];
    const std::uint32_t t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    next = {t1 + t2, a, b, c, d + t1, e, f, g};
  }
  for (std::size_t i = 0; i < state.size(); ++i) state[i] += next[i];
}

}  // namespace

std::string sha256(std::string_view bytes) {
  auto state = prime_root_bits<ShaState>(0.5);
  const std::size_t whole = bytes.size() / sha_block * sha_block;
  std::string tail = std::string(bytes.substr(whole)) + '\x80';
  while (tail.size() % sha_block != sha_block - 8) tail += '\0';
  for (int shift = 56; shift >= 0; shift -= 8) tail += static_cast<char>((std::uint64_t{bytes.size()} * 8) >> shift);
  for (const std::string_view blocks : {bytes.substr(0, whole), std::string_view(tail)}) {
    for (std::size_t i = 0; i < blocks.size(); i += sha_block) absorb_block(state, blocks.substr(i, sha_block));
  }
  std::string hex;
  for (const std::uint32_t word : state) hex += fmt::format("{:08x}", word);
  return hex;
}

}  // namespace clustersim
