#include "operators/aggregate/aggregator.hpp"
#include "operators/aggregate/best_of.hpp"
#include "operators/aggregate/ordered_values.hpp"
#include "operators/keys/sort_keys.hpp"

namespace tickgraph {
namespace {

/// Values parted in a lower and an upper heap. A change goes to its side, and `part` then moves
/// only as many values across as the changes have left out of balance.
template <class T> class Parted {
public:
  [[nodiscard]] std::size_t size() const { return size_; }

  [[gnu::always_inline]] void prefetch(Depth depth) const {
    lower_.prefetch(depth);
    upper_.prefetch(depth);
  }

  void add(T value) {
    ++size_;
    if (lower_.empty() && upper_.empty()) {
      unparted_.push_back(std::move(value));
    } else if (!upper_.empty() && value >= upper_.best()) {
      upper_.add(std::move(value));
    } else {
      lower_.add(std::move(value));
      ++lower_size_;
    }
  }

  /// Needs a `part` since the last `add`.
  void remove(T value) {
    --size_;
    if (!lower_.empty() && value <= lower_.best()) {
      lower_.remove(std::move(value));
      --lower_size_;
    } else {
      upper_.remove(std::move(value));
    }
  }

  /// Puts the `count` least values below. Unless it `keeps` them, only the two beside the cut stay.
  void part(std::size_t count, bool keeps) {
    if (!unparted_.empty()) {
      std::ranges::nth_element(unparted_,
                               unparted_.begin() + static_cast<std::ptrdiff_t>(count - 1));
      for (std::size_t index = 0; index < size_; ++index) {
        if (index < count) {
          lower_.change(unparted_[index], +1, keeps);
        } else {
          upper_.change(unparted_[index], +1, keeps);
        }
      }
      lower_size_ = count;
      unparted_ = Array<T>();
    }
    for (; lower_size_ > count; --lower_size_) {
      upper_.add(lower_.best());
      lower_.remove(lower_.best());
    }
    for (; lower_size_ < count; ++lower_size_) {
      lower_.add(upper_.best());
      upper_.remove(upper_.best());
    }
  }

  [[nodiscard]] const T& below_cut() const { return lower_.best(); }
  [[nodiscard]] const T& above_cut() const { return upper_.best(); }

private:
  BestOf<T, std::less<>> lower_;
  BestOf<T, std::greater<>> upper_;
  std::size_t lower_size_ = 0;
  std::size_t size_ = 0;
  /// The values of a new group, which have no cut to go by.
  Array<T> unparted_;
};

bool can_average(Type type) {
  return type == Type::Int || type == Type::Long || type.is_floating();
}

template <class T> class Percentile final : public Aggregator {
public:
  Percentile(const TableData& parent, std::size_t column, double percentile, bool averages)
      : Aggregator(averages && parent.schema[column].type.is_integer() ? Type::Double
                                                                       : parent.schema[column].type,
                   {column}),
        values_(parent.columns[column]), percentile_(percentile), averages_(averages),
        is_ticking_(parent.is_ticking()) {}

  void reserve(std::size_t bound) override { groups_.resize(bound); }

  void apply(const GroupedRows& rows) override {
    const OrderedValues<T> values(values_->read(rows.keys, rows.version()));
    for (std::size_t row = 0; row < rows.keys.size(); ++row) {
      prefetch_ahead(groups_, rows.groups, row);
      if (values.is_null(row)) {
        continue;
      }
      Group& group = groups_[rows.groups[row]];
      if (values.is_nan(row)) {
        group.nans += rows.sign;
      } else if (rows.sign > 0) {
        group.values.add(T(values[row]));
      } else {
        group.values.remove(T(values[row]));
      }
    }
  }

  [[nodiscard]] Chunk results(std::span<const GroupId> groups) override {
    return chunk_of_ordered(type(), groups.size(),
                            [&](std::size_t index) { return result(groups_[groups[index]]); });
  }

private:
  struct Group {
    Parted<T> values;
    std::int64_t nans = 0;

    [[gnu::always_inline]] void prefetch(Depth depth) const { values.prefetch(depth); }
  };

  std::optional<OrderedView<T>> result(Group& group) const {
    Parted<T>& values = group.values;
    const std::size_t size = values.size();
    std::size_t below = 0;
    if (size > 0) {
      const double index = static_cast<double>(size - 1) * percentile_;
      below = static_cast<std::size_t>(averages_ ? index : std::round(index)) + 1;
      values.part(below, is_ticking_);
    }
    if constexpr (std::is_integral_v<T>) {
      if (group.nans > 0) {
        return nan_word;
      }
      if (averages_ && size > 0) {
        const T other = 2 * below == size ? values.above_cut() : values.below_cut();
        return ordered_word(static_cast<double>((number(values.below_cut()) + number(other)) / 2));
      }
    }
    return size > 0 ? std::optional<OrderedView<T>>(values.below_cut()) : std::nullopt;
  }

  [[nodiscard]] long double number(std::uint64_t word) const {
    return values_->type().is_floating()
               ? cell_of_word<double>(word)
               : static_cast<long double>(cell_of_word<std::int64_t>(word));
  }

  ColumnPtr values_;
  double percentile_;
  bool averages_;
  bool is_ticking_;
  Array<Group> groups_;
};

} // namespace

AggregatorPtr make_percentile(const TableData& parent, std::size_t column, double percentile,
                              bool averages) {
  const Field& field = parent.schema[column];
  require_order(field);
  return make_ordered<Aggregator, Percentile>(field.type, parent, column, percentile,
                                              averages && can_average(field.type));
}

} // namespace tickgraph
