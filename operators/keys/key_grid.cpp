#include "operators/keys/key_grid.hpp"

#include "operators/keys/ordered_word.hpp"
#include "storage/cells.hpp"

#include <limits>

namespace tickgraph {

void KeyGrid::forget_noted() {
  for (Axis& axis : axes_) {
    axis = {.first = axis.first, .extent = axis.extent};
  }
}

bool KeyGrid::covers_noted() const {
  return std::ranges::all_of(axes_, [](const Axis& axis) {
    return !axis.has_values() ||
           (axis.lowest - axis.first < axis.extent && axis.highest - axis.first < axis.extent &&
            axis.highest - axis.lowest < axis.extent);
  });
}

std::uint64_t KeyGrid::margin(const Axis& axis) const {
  return (axis.highest - axis.lowest) / 4 + (axes_.size() == 1 ? 64 : 1);
}

bool KeyGrid::suits(std::size_t keys) const {
  double places = 1;
  for (const Axis& axis : axes_) {
    places *= !axis.has_values() ? 2
                                 : static_cast<double>(axis.highest - axis.lowest) +
                                       2 * static_cast<double>(margin(axis)) + 3;
  }
  return !axes_.empty() && places <= static_cast<double>(8 * keys + 2048) &&
         places <= std::numeric_limits<Place>::max();
}

std::size_t KeyGrid::lay_out() {
  std::size_t places = 1;
  for (Axis& axis : axes_) {
    axis.first = axis.lowest - margin(axis);
    axis.extent = axis.has_values() ? axis.highest - axis.lowest + 2 * margin(axis) + 1 : 0;
    places *= axis.extent + 2;
  }
  return places;
}

void KeyGrid::extend(Place* places, std::size_t axis, const Chunk& values) const {
  const Axis range = axes_[axis];
  visit_cell(values.type().is_coded() ? Type::Int : values.type(), [&]<class T>(T) {
    const auto cells = values.cells<T>();
    const std::uint64_t* const valid = values.validity();
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const std::uint64_t word = ordered_word(cells[row]) & low_bits(8 * sizeof(T));
      places[row] = valid == nullptr || test_bit(valid, row)
                        ? range.extend(places[row], word)
                        : range.extend(places[row], std::nullopt);
    }
  });
}

} // namespace tickgraph
