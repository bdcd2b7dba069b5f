#include "base/errors.hpp"
#include "operators/aggregate/aggregator.hpp"
#include "operators/aggregate/best_of.hpp"
#include "operators/aggregate/ordered_values.hpp"
#include "operators/formula/literals.hpp"
#include "operators/keys/sort_keys.hpp"

namespace tickgraph {
namespace {

/// Whether a bag that nothing leaves has one value, which needs only its first.
template <class T> class FirstValue {
public:
  static constexpr bool is_prefetched = false;

  void change(OrderedView<T> value, int /*sign*/) {
    if (std::exchange(empty_, false)) {
      first_ = value;
    } else if (!has_several_) {
      has_several_ = first_ != value;
    }
  }
  [[nodiscard]] bool empty() const { return empty_; }
  [[nodiscard]] bool has_several() const { return has_several_; }
  [[nodiscard]] const T& any() const { return first_; }

private:
  T first_{};
  bool empty_ = true;
  bool has_several_ = false;
};

/// Any other bag has one value if its least is its greatest.
template <class T> class OuterValues {
public:
  static constexpr bool is_prefetched = true;

  void change(OrderedView<T> value, int sign) {
    least_.change(value, sign, true);
    greatest_.change(value, sign, true);
  }
  [[nodiscard]] bool empty() const { return least_.empty(); }
  [[nodiscard]] bool has_several() const { return least_.best() != greatest_.best(); }
  [[nodiscard]] const T& any() const { return least_.best(); }

  [[gnu::always_inline]] void prefetch(Depth depth) const {
    least_.prefetch(depth);
    greatest_.prefetch(depth);
  }

private:
  BestOf<T, std::greater<>> least_;
  BestOf<T, std::less<>> greatest_;
};

template <class T, class Bag> class UniqueValue final : public Aggregator {
public:
  UniqueValue(const TableData& parent, std::size_t column, bool with_nulls, const Value& sentinel)
      : Aggregator(parent.schema[column].type, {column}), values_(parent.columns[column]),
        with_nulls_(with_nulls) {
    if (!sentinel.is_null()) {
      sentinel_ = OrderedValues<T>(Chunk::repeat(sentinel, 1))[0];
    }
  }

  void reserve(std::size_t bound) override { groups_.resize(bound); }

  void apply(const GroupedRows& rows) override {
    const OrderedValues<T> values(values_->read(rows.keys, rows.version()));
    for (std::size_t row = 0; row < rows.keys.size(); ++row) {
      if constexpr (Bag::is_prefetched) {
        prefetch_ahead(groups_, rows.groups, row);
      }
      Group& group = groups_[rows.groups[row]];
      if (values.is_null(row)) {
        group.nulls += with_nulls_ ? rows.sign : 0;
      } else if (with_nulls_ || !values.is_nan(row)) {
        group.change(values[row], rows.sign);
      }
    }
  }

  [[nodiscard]] Chunk results(std::span<const GroupId> groups) override {
    return chunk_of_ordered(type(), groups.size(),
                            [&](std::size_t index) -> std::optional<OrderedView<T>> {
                              const Group& group = groups_[groups[index]];
                              if (group.empty()) {
                                return std::nullopt;
                              }
                              if (group.nulls > 0 || group.has_several()) {
                                return sentinel_;
                              }
                              return group.any();
                            });
  }

private:
  struct Group : Bag {
    std::int64_t nulls = 0;
  };

  ColumnPtr values_;
  bool with_nulls_;
  std::optional<T> sentinel_;
  Array<Group> groups_;
};

template <class T> using UniqueOfAdded = UniqueValue<T, FirstValue<T>>;
template <class T> using UniqueOfAny = UniqueValue<T, OuterValues<T>>;

} // namespace

AggregatorPtr make_unique_value(const TableData& parent, std::size_t column, bool with_nulls,
                                const Value& sentinel) {
  const Field& field = parent.schema[column];
  require_order(field);
  Value converted;
  try {
    converted = formula::adapt_to(field.type, sentinel).to(field.type);
  } catch (const Error& error) {
    throw with_context(fmt::format("non_unique_sentinel for column '{}'", field.name), error);
  }
  return parent.growth == Growth::Any
             ? make_ordered<Aggregator, UniqueOfAny>(field.type, parent, column, with_nulls,
                                                     converted)
             : make_ordered<Aggregator, UniqueOfAdded>(field.type, parent, column, with_nulls,
                                                       converted);
}

} // namespace tickgraph
