#pragma once

#include "storage/column_source.hpp"

namespace tickgraph {

/// The values of the rows whose keys are the cells of `rows`, with null for a null key.
Chunk read_rows(const ColumnSource& column, const Chunk& rows, Version version);

/// Another table's column in a new order: each row reads the row whose key `redirection` holds,
/// and is null where that is null.
class RedirectedColumn final : public ColumnSource {
public:
  RedirectedColumn(ColumnPtr inner, ColumnPtr redirection)
      : ColumnSource(inner->type()), inner_(std::move(inner)),
        redirection_(std::move(redirection)) {}

  [[nodiscard]] bool is_computed() const override { return inner_->is_computed(); }

  [[nodiscard]] Chunk read(Keys keys, Version version) const override {
    return read_rows(*inner_, redirection_->read(keys, version), version);
  }

  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override {
    return std::make_shared<RedirectedColumn>(freezer(inner_), freezer(redirection_));
  }

private:
  ColumnPtr inner_;
  ColumnPtr redirection_;
};

} // namespace tickgraph
