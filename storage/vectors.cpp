#include "storage/vectors.hpp"

#include "storage/packed_vector.hpp"
#include "storage/redirected_column.hpp"

#include <algorithm>

namespace tickgraph {

Vectors::Vectors(const ColumnSource& column, Keys keys, Version version)
    : type_(column.type()), grouped_(dynamic_cast<const GroupedColumn*>(&column)),
      version_(version), cells_((are_groups() ? *grouped_->ids_ : column).read(keys, version)) {}

std::string_view Vectors::packed(std::size_t row) const {
  row = cells_.size() == 1 ? 0 : row;
  return cells_.is_null(row) ? std::string_view() : cells_.text(row);
}

std::size_t Vectors::size(std::size_t row) const {
  return are_groups() ? group(row).size : vector_size(packed(row));
}

Chunk Vectors::elements(std::span<const Range> ranges) const {
  const Type element = type_.element();
  std::size_t total = 0;
  for (const Range& range : ranges) {
    total += range.count;
  }
  const auto dictionary =
      !are_groups() && element.is_coded() ? std::make_shared<Dictionary>() : nullptr;
  // The elements themselves, or the keys of their rows.
  Chunk found(are_groups() ? Type::Long : element, total, dictionary);
  const std::size_t width = found.type().width();
  std::size_t at = 0;
  for (const Range& range : ranges) {
    const std::size_t whole = size(range.row);
    const std::size_t present =
        range.first < whole ? std::min(range.count, whole - range.first) : 0;
    if (present > 0 && are_groups()) {
      const GroupRows::Group& rows = group(range.row);
      rows.rows.copy(rows.first + range.first, present, &found.mutable_cells<RowKey>()[at]);
    } else if (present > 0) {
      unpack_elements(packed(range.row), range.first, present, found, at, dictionary.get());
    }
    for (std::size_t missing = at + present; missing < at + range.count; ++missing) {
      found.set_null(missing);
      if (width == sizeof(std::uint32_t)) {
        found.mutable_cells<std::uint32_t>()[missing] = 0;
      }
    }
    at += range.count;
  }
  if (!are_groups()) {
    return found;
  }
  std::vector<Chunk> parts;
  parts.reserve(divide_up(total, block_rows));
  const bool ascends = ranges.size() == 1 && found.validity() == nullptr;
  for (std::size_t first = 0; first < total; first += block_rows) {
    const Chunk keys = found.slice(first, std::min(block_rows, total - first));
    parts.push_back(ascends
                        ? grouped_->values_->read(Keys::ascending(keys.cells<RowKey>()), version_)
                        : read_rows(*grouped_->values_, keys, version_));
  }
  return Chunk::concat(element, parts);
}

} // namespace tickgraph
