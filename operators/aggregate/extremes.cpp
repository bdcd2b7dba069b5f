#include "operators/aggregate/bags.hpp"
#include "operators/keys/sort_keys.hpp"

namespace tickgraph {
namespace {

class ExtremeCell final : public WordBags {
public:
  ExtremeCell(Extreme extreme, const TableData& parent, std::size_t column)
      : WordBags(parent.schema[column].type, {column}, parent), values_(parent.columns[column]),
        flip_(flip_for(extreme)), is_floating_(type().is_floating()) {}

  void apply(const GroupedRows& rows) override {
    const OrderedValues<std::uint64_t> values(values_->read(rows.keys, rows.version()));
    for (std::size_t row = 0; row < rows.keys.size(); ++row) {
      prefetch(rows.groups, row);
      if (!values.is_null(row)) {
        change(rows.groups[row], flipped(values[row]), rows.sign);
      }
    }
  }

  [[nodiscard]] Chunk results(std::span<const GroupId> groups) override {
    return bests(groups, [this](std::uint64_t word) { return flipped(word); });
  }

private:
  /// NaN wins both ways.
  [[nodiscard]] std::uint64_t flipped(std::uint64_t word) const {
    return word == nan_word && is_floating_ ? word : word ^ flip_;
  }

  ColumnPtr values_;
  std::uint64_t flip_;
  bool is_floating_;
};

template <class Worse> class ExtremeText final : public Bags<std::string, Worse> {
public:
  ExtremeText(const TableData& parent, std::size_t column)
      : Bags<std::string, Worse>(parent.schema[column].type, {column}, parent),
        values_(parent.columns[column]) {}

  void apply(const GroupedRows& rows) override {
    const Chunk values = values_->read(rows.keys, rows.version());
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (!values.is_null(row)) {
        this->change(rows.groups[row], values.text(row), rows.sign);
      }
    }
  }

  [[nodiscard]] Chunk results(std::span<const GroupId> groups) override {
    return this->bests(groups, [](const std::string& text) { return std::string_view(text); });
  }

private:
  ColumnPtr values_;
};

} // namespace

AggregatorPtr make_extreme(Extreme extreme, const TableData& parent, std::size_t column) {
  const Field& field = parent.schema[column];
  require_order(field);
  if (!field.type.is_coded()) {
    return std::make_unique<ExtremeCell>(extreme, parent, column);
  }
  if (extreme == Extreme::Least) {
    return std::make_unique<ExtremeText<std::greater<>>>(parent, column);
  }
  return std::make_unique<ExtremeText<std::less<>>>(parent, column);
}

} // namespace tickgraph
