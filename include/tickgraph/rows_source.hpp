#pragma once

#include <tickgraph/rows.hpp>

#include <optional>
#include <string>
#include <utility>

namespace tickgraph {

/// Gives rows, such as a snapshot's, a block at a time, so that `UpdateGraph::replay` takes them.
class RowsSource final : public BatchSource {
public:
  RowsSource(std::string name, Rows rows) : name_(std::move(name)), rows_(std::move(rows)) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] const Schema& schema() const override { return rows_.schema(); }

  std::optional<Batch> next() override {
    const Rows part = rows_.slice(position_, block_rows);
    position_ += part.size();
    return part.empty() ? std::nullopt : std::optional(part.batch());
  }

private:
  std::string name_;
  Rows rows_;
  std::size_t position_ = 0;
};

} // namespace tickgraph
