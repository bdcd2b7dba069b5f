#pragma once

#include "storage/column_source.hpp"

namespace tickgraph {

/// Another table's column in a new order: each row reads the row whose key `redirection` holds.
class RedirectedColumn final : public ColumnSource {
public:
  RedirectedColumn(ColumnPtr inner, ColumnPtr redirection)
      : ColumnSource(inner->type()), inner_(std::move(inner)),
        redirection_(std::move(redirection)) {}

  [[nodiscard]] bool is_computed() const override { return inner_->is_computed(); }

  [[nodiscard]] Chunk read(Keys keys, Version version) const override {
    const Chunk inner_keys = redirection_->read(keys, version);
    return inner_->read(inner_keys.cells<RowKey>(), version);
  }

  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override {
    return std::make_shared<RedirectedColumn>(freezer(inner_), freezer(redirection_));
  }

private:
  ColumnPtr inner_;
  ColumnPtr redirection_;
};

} // namespace tickgraph
