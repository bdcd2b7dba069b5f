#pragma once

#include "storage/grouped_column.hpp"

namespace tickgraph {

/// The vectors of up to `block_rows` rows, whether they are packed or are the rows of groups.
/// Reading some of their elements costs by those. A null vector has none.
class Vectors {
public:
  /// Consecutive elements of one row's vector.
  struct Range {
    std::size_t row;
    std::size_t first;
    std::size_t count;
  };

  /// A chunk of one row stands for every row.
  explicit Vectors(Chunk packed) : type_(packed.type()), cells_(std::move(packed)) {}
  /// `column` must outlive it, and not change meanwhile.
  Vectors(const ColumnSource& column, Keys keys, Version version);

  /// Has a null for each null vector.
  [[nodiscard]] const Chunk& cells() const { return cells_; }
  [[nodiscard]] std::size_t size(std::size_t row) const;
  /// The elements of all `ranges`, in order, with nulls for those past their vector's end.
  [[nodiscard]] Chunk elements(std::span<const Range> ranges) const;

  [[nodiscard]] bool are_groups() const { return grouped_ != nullptr; }
  // These need groups.
  [[nodiscard]] GroupRows::Id id(std::size_t row) const {
    return cells_.cells<GroupRows::Id>()[row];
  }
  [[nodiscard]] const GroupRows::Group& group(std::size_t row) const {
    return grouped_->groups_->get(id(row), version_);
  }
  [[nodiscard]] const GroupRows::Difference* difference(std::size_t row) const {
    return grouped_->groups_->difference(id(row));
  }

  [[nodiscard]] std::size_t origin(std::size_t row) const {
    return are_groups() ? group(row).origin : 0;
  }

private:
  [[nodiscard]] std::string_view packed(std::size_t row) const;

  Type type_;
  const GroupedColumn* grouped_ = nullptr;
  Version version_ = Version::Current;
  /// The packed vectors, or the ids of the groups.
  Chunk cells_;
};

} // namespace tickgraph
