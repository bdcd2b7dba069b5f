#pragma once

#include "base/bits.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

// Cells as unsigned words that compare in engine order, in which the zeros are one value and NaN is
// one value above all others. Hashed keys, sort keys, minima and maxima all go through these.

namespace tickgraph {

inline constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;
inline constexpr std::uint64_t nan_word = all_bits;

/// Only the least long gives 0, so for every other type 0 is free to stand for null.
template <class T> std::uint64_t ordered_word(T cell) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(cell) + 0.0);
    const std::uint64_t flip =
        static_cast<std::uint64_t>(static_cast<std::int64_t>(bits) >> 63) | sign_bit;
    return std::isnan(cell) ? nan_word : bits ^ flip;
  } else {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(cell)) ^ sign_bit;
  }
}

template <class T> T cell_of_word(std::uint64_t word) {
  if constexpr (std::is_floating_point_v<T>) {
    return word == nan_word ? std::numeric_limits<T>::quiet_NaN()
                            : static_cast<T>(std::bit_cast<double>(
                                  (word & sign_bit) != 0 ? word ^ sign_bit : ~word));
  } else {
    return static_cast<T>(word ^ sign_bit);
  }
}

} // namespace tickgraph
