#pragma once

#include <tickgraph/arrow.hpp>

#include <functional>
#include <stdexcept>
#include <string>

namespace tickgraph {

/// Arrow has no type for a char, so it travels as a string whose field has this metadata key.
inline constexpr std::string_view arrow_char_key = "tickgraph:char";

/// Thrown for a value that its column cannot hold.
struct BadArrowValue : std::runtime_error {
  BadArrowValue(std::size_t at, const std::string& reason) : runtime_error(reason), index(at) {}

  /// Counted from the start of the array's buffers.
  std::size_t index;
};

/// Converts the arrays of one Arrow field.
struct ArrowReader {
  /// Copies `count` values, from index `first` of the buffers on: the caller adds the offset.
  using Read = std::function<Chunk(std::size_t first, std::size_t count)>;

  /// Throws `ErrorKind::TypeMismatch`.
  static ArrowReader of(const ArrowSchema& field);

  Type type;
  /// Does what is needed once an array. The result is valid as long as the array.
  std::function<Read(const ArrowArray&)> open;
  /// Whether the array's values are the column's cells as they are.
  bool keeps_cells = false;
};

} // namespace tickgraph
