#pragma once

#include "storage/table_data.hpp"

#include <optional>

namespace tickgraph {

/// Several tables with the same columns, each under a range of row keys of its own. The operator
/// that owns it may move, add and drop tables during its turn.
class Stack {
public:
  /// The table's row `key` is the stack's row `first + key`.
  struct Part {
    RowKey first;
    /// Its columns are in the stack's order.
    TablePtr table;
  };

  /// Parts ascend by `first`, and no table's rows reach into the next part.
  explicit Stack(std::vector<Part> parts = {}) : current_(std::move(parts)) {}

  [[nodiscard]] const std::vector<Part>& parts(Version version = Version::Current) const {
    return version == Version::Previous && previous_ ? *previous_ : current_;
  }

  /// Previous values are read from the parts that the cycle began with, until `end_cycle`.
  void rearrange(std::vector<Part> parts);
  [[nodiscard]] bool needs_end_cycle() const { return previous_.has_value(); }
  void end_cycle() { previous_.reset(); }

private:
  std::vector<Part> current_;
  std::optional<std::vector<Part>> previous_;
};

/// One column of a stack's tables. It copies only for a read that spans several of them.
class StackedColumn final : public ColumnSource {
public:
  StackedColumn(Type type, std::shared_ptr<const Stack> stack, std::size_t column);

  [[nodiscard]] const Stack& stack() const { return *stack_; }
  /// Its index in each of the stack's tables.
  [[nodiscard]] std::size_t column() const { return column_; }

  [[nodiscard]] bool is_computed() const override { return is_computed_; }
  [[nodiscard]] Chunk read(Keys keys, Version version) const override;
  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override;

private:
  [[nodiscard]] Chunk read_ascending(Keys keys, Version version) const;
  [[nodiscard]] Chunk read_scattered(Keys keys, Version version) const;

  std::shared_ptr<const Stack> stack_;
  std::size_t column_;
  /// Kept, since merges of merges can reach a table by very many paths.
  bool is_computed_;
};

/// A `StackedColumn` for each field.
std::vector<ColumnPtr> stacked_columns(const Schema& schema,
                                       const std::shared_ptr<const Stack>& stack);

/// Adds `key + distance` for each key of `rows`.
void add_moved(RowSetBuilder& builder, const RowSet& rows, std::int64_t distance);

} // namespace tickgraph
