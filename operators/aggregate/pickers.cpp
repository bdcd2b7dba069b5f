// Aggregators that pick one row of each group, by its place or by an order.

#include "operators/aggregate/bags.hpp"
#include "operators/keys/sort_keys.hpp"

namespace tickgraph {
namespace {

class RowPicker final : public WordBags {
public:
  RowPicker(Extreme extreme, const TableData& parent)
      : WordBags(Type::Long, {}, parent), flip_(flip_for(extreme)) {}

  void apply(const GroupedRows& rows) override {
    for (std::size_t row = 0; row < rows.keys.size(); ++row) {
      prefetch(rows.groups, row);
      change(rows.groups[row], ordered_word(rows.keys[row]) ^ flip_, rows.sign);
    }
  }

  [[nodiscard]] Chunk results(std::span<const GroupId> groups) override {
    return bests(groups, [this](std::uint64_t word) { return word ^ flip_; });
  }

private:
  std::uint64_t flip_;
};

/// The sort keys of rows by one column that is not coded.
class WordKeys {
public:
  /// Whether there is a value, the value, and what settles a tie.
  using Key = std::array<std::uint64_t, 3>;

  WordKeys(std::span<const Chunk> columns, std::uint64_t flip) : values_(columns[0]), flip_(flip) {}

  Key operator()(std::size_t row, std::uint64_t tie) const {
    const bool valid = !values_.is_null(row);
    return {std::uint64_t{valid} ^ flip_, valid ? values_[row] ^ flip_ : 0, tie ^ flip_};
  }
  static std::uint64_t flipped_tie(const Key& key) { return key[2]; }

private:
  OrderedValues<std::uint64_t> values_;
  std::uint64_t flip_;
};

/// The same by any columns, as bytes. Unlike `SortKeys`, they need no dictionary kept alive.
class ByteKeys {
public:
  using Key = std::string;

  ByteKeys(std::span<const Chunk> columns, std::uint64_t flip) : columns_(columns), flip_(flip) {}

  std::string_view operator()(std::size_t row, std::uint64_t tie) {
    bytes_.clear();
    for (const Chunk& column : columns_) {
      put_byte(column.is_null(row) ? 0 : 1);
      if (column.is_null(row)) {
        continue;
      }
      if (!column.type().is_coded()) {
        put_word(visit_cell(column.type(),
                            [&]<class T>(T) { return ordered_word(column.cells<T>()[row]); }));
        continue;
      }
      // Two zeros end a text, so a zero within it is followed by a one.
      for (const char byte : column.text(row)) {
        put_byte(static_cast<unsigned char>(byte));
        if (byte == 0) {
          put_byte(1);
        }
      }
      put_byte(0);
      put_byte(0);
    }
    put_word(tie);
    return bytes_;
  }

  static std::uint64_t flipped_tie(std::string_view key) {
    std::uint64_t word = 0;
    for (const char byte : key.substr(key.size() - sizeof word)) {
      word = word << 8 | static_cast<unsigned char>(byte);
    }
    return word;
  }

private:
  void put_byte(std::uint64_t byte) { bytes_ += static_cast<char>(byte ^ flip_); }
  void put_word(std::uint64_t word) {
    for (int shift = 56; shift >= 0; shift -= 8) {
      put_byte(word >> shift);
    }
  }

  std::span<const Chunk> columns_;
  std::uint64_t flip_;
  std::string bytes_;
};

/// Row keys settle ties, except in a blink table, where they start over and arrival does.
template <class RowKeys>
class SortedPicker final : public Bags<typename RowKeys::Key, std::less<>> {
  using Key = typename RowKeys::Key;

public:
  SortedPicker(Extreme extreme, const TableData& parent, std::vector<std::size_t> order_by)
      : Bags<Key, std::less<>>(Type::Long, std::move(order_by), parent), columns_(parent.columns),
        flip_(flip_for(extreme)), blinks_(parent.growth == Growth::Blink) {}

  void reserve(std::size_t bound) override {
    Bags<Key, std::less<>>::reserve(bound);
    new_bests_.resize(blinks_ ? bound : 0);
  }

  void apply(const GroupedRows& rows) override {
    std::vector<Chunk> values(this->inputs().size());
    std::ranges::transform(this->inputs(), values.begin(), [&](std::size_t column) {
      return columns_[column]->read(rows.keys, rows.version());
    });
    RowKeys key_of(values, flip_);
    for (std::size_t row = 0; row < rows.keys.size(); ++row) {
      this->prefetch(rows.groups, row);
      const GroupId group = rows.groups[row];
      if (!blinks_) {
        this->change(group, key_of(row, ordered_word(rows.keys[row])), rows.sign);
      } else if (this->bag(group).offer(key_of(row, arrivals_++))) {
        new_bests_[group] = ordered_word(rows.keys[row]);
      }
    }
  }

  [[nodiscard]] Chunk results(std::span<const GroupId> groups) override {
    if (!blinks_) {
      return this->bests(groups,
                         [this](const Key& key) { return RowKeys::flipped_tie(key) ^ flip_; });
    }
    return chunk_of_ordered(Type::Long, groups.size(), [&](std::size_t index) {
      return std::exchange(new_bests_[groups[index]], std::nullopt);
    });
  }

private:
  std::vector<ColumnPtr> columns_;
  std::uint64_t flip_;
  bool blinks_;
  std::uint64_t arrivals_ = 0;
  /// Of a blink table, the rows that won in this cycle.
  Array<std::optional<std::uint64_t>> new_bests_;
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

AggregatorPtr make_row_picker(Extreme extreme, const TableData& parent) {
  if (parent.growth == Growth::Any || parent.growth == Growth::AddOnly) {
    return std::make_unique<RowPicker>(extreme, parent);
  }
  return std::make_unique<ArrivalPicker>(extreme, parent);
}

AggregatorPtr make_sorted_picker(Extreme extreme, const TableData& parent,
                                 std::vector<std::size_t> order_by) {
  std::ranges::for_each(parent.schema.fields_at(order_by), require_order);
  if (order_by.size() == 1 && !parent.schema[order_by[0]].type.is_coded()) {
    return std::make_unique<SortedPicker<WordKeys>>(extreme, parent, std::move(order_by));
  }
  return std::make_unique<SortedPicker<ByteKeys>>(extreme, parent, std::move(order_by));
}

} // namespace tickgraph
