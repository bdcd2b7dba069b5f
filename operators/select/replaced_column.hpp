#pragma once

#include "operators/formula/node.hpp"

namespace tickgraph {

/// The same value in every row.
class RepeatedColumn final : public ColumnSource {
public:
  /// `value` has one row.
  explicit RepeatedColumn(Chunk value) : ColumnSource(value.type()), value_(std::move(value)) {}

  [[nodiscard]] Chunk read(Keys keys, Version /*version*/) const override {
    return formula::broadcast(value_, keys.size());
  }
  [[nodiscard]] ColumnPtr freeze(Freezer& /*freezer*/) const override {
    return std::make_shared<RepeatedColumn>(value_);
  }

private:
  Chunk value_;
};

/// A column that changes all at once, so that no cell is overwritten or saved.
class ReplacedColumn final : public ColumnSource {
public:
  explicit ReplacedColumn(Type type)
      : ColumnSource(type),
        current_(std::make_shared<RepeatedColumn>(Chunk::repeat(Value::null(type), 1))),
        previous_(current_) {}

  /// Nothing may write to `values` any more.
  void replace(ColumnPtr values) { current_ = std::move(values); }
  void end_cycle() { previous_ = current_; }

  [[nodiscard]] Chunk read(Keys keys, Version version) const override {
    return (version == Version::Current ? current_ : previous_)->read(keys, Version::Current);
  }
  [[nodiscard]] ColumnPtr freeze(Freezer& /*freezer*/) const override { return current_; }

private:
  ColumnPtr current_;
  ColumnPtr previous_;
};

} // namespace tickgraph
