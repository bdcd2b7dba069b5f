#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace tickgraph {

/// Holds any sum or product of two longs, so that one range check at the end suffices.
using Int128 = __int128_t;
using UInt128 = __uint128_t;

inline constexpr std::uint64_t all_bits = ~std::uint64_t{0};

constexpr std::size_t divide_up(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit;
}

constexpr std::size_t words_for(std::size_t bits) { return divide_up(bits, 64); }

/// The lowest `count` bits, for 0 to 64.
constexpr std::uint64_t low_bits(std::size_t count) {
  return count >= 64 ? all_bits : (std::uint64_t{1} << count) - 1;
}

constexpr std::size_t count_bits(std::uint64_t word) {
  return static_cast<std::size_t>(std::popcount(word));
}

constexpr std::size_t lowest_bit(std::uint64_t word) {
  return static_cast<std::size_t>(std::countr_zero(word));
}

constexpr std::size_t highest_bit(std::uint64_t word) {
  return static_cast<std::size_t>(63 - std::countl_zero(word));
}

/// The set bit that has `rank` others below it.
constexpr std::size_t nth_set_bit(std::uint64_t bits, std::size_t rank) {
  std::size_t bit = 0;
  for (std::size_t width = 32; width > 0; width /= 2) {
    const std::size_t below = count_bits(bits >> bit & low_bits(width));
    const std::size_t passes = rank >= below ? 1 : 0;
    bit += passes * width;
    rank -= passes * below;
  }
  return bit;
}

inline bool test_bit(const std::uint64_t* words, std::size_t bit) {
  return (words[bit / 64] >> (bit % 64) & 1) != 0;
}

inline void set_bit(std::uint64_t* words, std::size_t bit) {
  words[bit / 64] |= 1ULL << (bit % 64);
}

inline void clear_bit(std::uint64_t* words, std::size_t bit) {
  words[bit / 64] &= ~(1ULL << (bit % 64));
}

inline void assign_bit(std::uint64_t* words, std::size_t bit, bool value) {
  words[bit / 64] =
      (words[bit / 64] & ~(1ULL << (bit % 64))) | (std::uint64_t{value} << (bit % 64));
}

/// The `count` bits from `first` on, for 1 to 64.
inline std::uint64_t read_bits(const std::uint64_t* words, std::size_t first, std::size_t count) {
  const std::size_t offset = first % 64;
  std::uint64_t bits = words[first / 64] >> offset;
  if (offset + count > 64) {
    bits |= words[first / 64 + 1] << (64 - offset);
  }
  return bits & low_bits(count);
}

/// Copies `count` bits. A null `from` stands for all ones, as in a validity bitmap.
inline void copy_bits(const std::uint64_t* from, std::size_t from_bit, std::uint64_t* to,
                      std::size_t to_bit, std::size_t count) {
  for (std::size_t done = 0; done < count;) {
    const std::size_t offset = (to_bit + done) % 64;
    const std::size_t part = std::min(count - done, 64 - offset);
    const std::uint64_t bits =
        from != nullptr ? read_bits(from, from_bit + done, part) : low_bits(part);
    std::uint64_t& word = to[(to_bit + done) / 64];
    word = (word & ~(low_bits(part) << offset)) | (bits << offset);
    done += part;
  }
}

/// Calls `visit` with the index of each set bit among the first `count`, in order.
template <class Visit>
void for_each_set_bit(const std::uint64_t* words, std::size_t count, Visit&& visit) {
  for (std::size_t base = 0; base < count; base += 64) {
    for (std::uint64_t bits = words[base / 64] & low_bits(count - base); bits != 0;
         bits &= bits - 1) {
      visit(base + lowest_bit(bits));
    }
  }
}

/// Spreads every bit of `value` over the result (the SplitMix64 finalizer).
constexpr std::uint64_t mix_bits(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9ULL;
  value = (value ^ (value >> 27)) * 0x94d049bb133111ebULL;
  return value ^ (value >> 31);
}

} // namespace tickgraph
