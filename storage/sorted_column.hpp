#pragma once

#include "storage/column_source.hpp"

namespace tickgraph {

/// Marks a column whose values only rise or only fall with the row key, in engine order. The mark
/// goes wherever the column is shared: through filters, slices, renames and merges.
class SortedColumn final : public ColumnSource {
public:
  explicit SortedColumn(ColumnPtr inner) : ColumnSource(inner->type()), inner_(std::move(inner)) {}

  [[nodiscard]] bool is_computed() const override { return inner_->is_computed(); }
  [[nodiscard]] Chunk read(Keys keys, Version version) const override {
    return inner_->read(keys, version);
  }
  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override {
    return std::make_shared<SortedColumn>(freezer(inner_));
  }

private:
  ColumnPtr inner_;
};

} // namespace tickgraph
