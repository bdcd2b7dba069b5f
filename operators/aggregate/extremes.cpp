#include "base/errors.hpp"
#include "operators/aggregate/aggregator.hpp"
#include "operators/aggregate/best_of.hpp"
#include "operators/keys/ordered_word.hpp"
#include "storage/cells.hpp"

namespace tickgraph {
namespace {

/// A bag for each group.
template <class T, class Worse> class Bags : public Aggregator {
public:
  Bags(Type type, std::vector<std::size_t> inputs, const TableData& parent)
      : Aggregator(type, std::move(inputs)), rows_leave_(parent.growth == Growth::Any) {}

  void reserve(std::size_t bound) override { bags_.resize(bound); }

protected:
  template <class Value> void change(GroupId group, const Value& value, int sign) {
    if (!rows_leave_) {
      bags_[group].offer(value);
    } else if (sign > 0) {
      bags_[group].add(T(value));
    } else {
      bags_[group].remove(T(value));
    }
  }

  /// Stores `cell_of(best)` for each group, or null.
  template <class Cell, class CellOf>
  void fill(Chunk& chunk, std::span<const GroupId> groups, CellOf cell_of) const {
    for (std::size_t index = 0; index < groups.size(); ++index) {
      const BestOf<T, Worse>& bag = bags_[groups[index]];
      chunk.mutable_cells<Cell>()[index] = bag.empty() ? Cell{} : cell_of(bag.best());
      if (bag.empty()) {
        chunk.set_null(index);
      }
    }
  }

private:
  bool rows_leave_;
  Array<BestOf<T, Worse>> bags_;
};

/// Bags of words in which the greatest wins: for the least value, the words are inverted.
using WordBags = Bags<std::uint64_t, std::less<>>;

std::uint64_t flip_for(Extreme extreme) { return extreme == Extreme::Least ? all_bits : 0; }

class ExtremeCell final : public WordBags {
public:
  ExtremeCell(Extreme extreme, const TableData& parent, std::size_t column)
      : WordBags(parent.schema[column].type, {column}, parent), values_(parent.columns[column]),
        flip_(flip_for(extreme)) {}

  void apply(const GroupedRows& rows) override {
    const Chunk values = values_->read(rows.keys, rows.version());
    std::array<std::uint64_t, block_rows> words; // NOLINT(*-member-init)
    visit_cell(type(), [&]<class T>(T) {
      std::ranges::transform(values.cells<T>(), words.begin(),
                             [this](T cell) { return flipped<T>(ordered_word(cell)); });
    });
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (!values.is_null(row)) {
        change(rows.groups[row], words[row], rows.sign);
      }
    }
  }

  [[nodiscard]] Chunk results(std::span<const GroupId> groups) override {
    Chunk chunk(type(), groups.size());
    visit_cell(type(), [&]<class T>(T) {
      fill<T>(chunk, groups,
              [this](std::uint64_t word) { return cell_of_word<T>(flipped<T>(word)); });
    });
    return chunk;
  }

private:
  /// NaN wins both ways.
  template <class T> [[nodiscard]] std::uint64_t flipped(std::uint64_t word) const {
    return std::is_floating_point_v<T> && word == nan_word ? word : word ^ flip_;
  }

  ColumnPtr values_;
  std::uint64_t flip_;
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
    const auto dictionary = std::make_shared<Dictionary>();
    Chunk chunk(this->type(), groups.size(), dictionary);
    this->template fill<std::uint32_t>(
        chunk, groups, [&](const std::string& text) { return dictionary->append(text); });
    return chunk;
  }

private:
  ColumnPtr values_;
};

class RowPicker final : public WordBags {
public:
  RowPicker(Extreme extreme, const TableData& parent)
      : WordBags(Type::Long, {}, parent), flip_(flip_for(extreme)) {}

  void apply(const GroupedRows& rows) override {
    for (std::size_t row = 0; row < rows.keys.size(); ++row) {
      change(rows.groups[row], static_cast<std::uint64_t>(rows.keys[row]) ^ flip_, rows.sign);
    }
  }

  [[nodiscard]] Chunk results(std::span<const GroupId> groups) override {
    Chunk chunk(Type::Long, groups.size());
    fill<RowKey>(chunk, groups,
                 [this](std::uint64_t word) { return static_cast<RowKey>(word ^ flip_); });
    return chunk;
  }

private:
  std::uint64_t flip_;
};

/// Where rows arrive in table order and never leave, first and last are a matter of arrival.
class ArrivalPicker final : public Aggregator {
public:
  ArrivalPicker(Extreme extreme, const TableData& parent)
      : Aggregator(Type::Long, {}), keeps_first_(extreme == Extreme::Least),
        blinks_(parent.growth == Growth::Blink) {}

  void reserve(std::size_t bound) override { rows_.resize(bound, no_row); }

  void apply(const GroupedRows& rows) override {
    RowKey* const picked = rows_.data();
    const Keys keys = rows.keys;
    const GroupId* const groups = rows.groups.data();
    for (std::size_t row = 0, keeps_first = keeps_first_; row < keys.size(); ++row) {
      if (keeps_first == 0 || picked[groups[row]] == no_row) {
        picked[groups[row]] = keys[row];
      }
    }
  }

  [[nodiscard]] Chunk results(std::span<const GroupId> groups) override {
    Chunk chunk(Type::Long, groups.size());
    for (std::size_t index = 0; index < groups.size(); ++index) {
      RowKey& row = rows_[groups[index]];
      chunk.mutable_cells<RowKey>()[index] = row;
      if (row < 0) {
        chunk.set_null(index);
      } else if (blinks_) {
        row = blinked_row;
      }
    }
    return chunk;
  }

private:
  static constexpr RowKey blinked_row = -2;

  bool keeps_first_;
  bool blinks_;
  Array<RowKey> rows_;
};

} // namespace

AggregatorPtr make_extreme(Extreme extreme, const TableData& parent, std::size_t column) {
  const Field& field = parent.schema[column];
  if (field.type.is_vector()) {
    fail(ErrorKind::TypeMismatch, "column '{}' is {}, and vectors have no order", field.name,
         field.type.name());
  }
  if (!field.type.is_coded()) {
    return std::make_unique<ExtremeCell>(extreme, parent, column);
  }
  if (extreme == Extreme::Least) {
    return std::make_unique<ExtremeText<std::greater<>>>(parent, column);
  }
  return std::make_unique<ExtremeText<std::less<>>>(parent, column);
}

AggregatorPtr make_row_picker(Extreme extreme, const TableData& parent) {
  if (parent.growth == Growth::Any || parent.growth == Growth::AddOnly) {
    return std::make_unique<RowPicker>(extreme, parent);
  }
  return std::make_unique<ArrivalPicker>(extreme, parent);
}

} // namespace tickgraph
