#pragma once

#include <tickgraph/chunk.hpp>

#include <algorithm>
#include <optional>
#include <vector>

namespace tickgraph {

/// Numbers the tuples of codes and integers that lie close together, so that an array can stand in
/// for a hash table. Each axis has a place for null, one for each value in its range, and one for
/// all other values.
class KeyGrid {
public:
  using Place = std::uint32_t;

  explicit KeyGrid(std::size_t axes) : axes_(axes) {}

  void note(std::size_t axis, std::uint64_t word) {
    axes_[axis].lowest = std::min(axes_[axis].lowest, word);
    axes_[axis].highest = std::max(axes_[axis].highest, word);
  }
  void forget_noted();
  [[nodiscard]] bool covers_noted() const;
  /// Whether an array over the noted values would be no larger than a hash table of `keys` keys.
  [[nodiscard]] bool suits(std::size_t keys) const;
  /// Covers the noted values, which it must suit, and returns the number of places.
  std::size_t lay_out();

  /// Takes a key's place on the axes before `axis` to that on this one too. It starts from 0.
  [[nodiscard]] Place extend(Place place, std::size_t axis,
                             std::optional<std::uint64_t> word) const {
    return axes_[axis].extend(place, word);
  }
  /// The same for a chunk of integers or codes.
  void extend(Place* places, std::size_t axis, const Chunk& values) const;

private:
  struct Axis {
    std::uint64_t lowest = ~std::uint64_t{0};
    std::uint64_t highest = 0;
    std::uint64_t first = 0;
    std::uint64_t extent = 0;

    [[nodiscard]] bool has_values() const { return lowest <= highest; }
    [[nodiscard]] Place extend(Place place, std::optional<std::uint64_t> word) const {
      return static_cast<Place>(place * (extent + 2) +
                                (word ? 1 + std::min(*word - first, extent) : 0));
    }
  };

  /// With room on both sides, the values must spread by a share before the next layout.
  [[nodiscard]] std::uint64_t margin(const Axis& axis) const;

  std::vector<Axis> axes_;
};

} // namespace tickgraph
