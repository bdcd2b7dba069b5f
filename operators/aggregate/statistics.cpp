#include "base/errors.hpp"
#include "operators/aggregate/aggregator.hpp"
#include "operators/aggregate/group_error.hpp"
#include "operators/aggregate/totals.hpp"
#include "storage/widen.hpp"

#include <algorithm>
#include <cmath>

namespace tickgraph {
namespace {

/// Totals that take more than this are fetched some rows ahead.
constexpr std::size_t cached_bytes = 1 << 19;
constexpr std::size_t prefetch_distance = 48;

template <class Wide> Chunk read_as(const ColumnSource& column, const GroupedRows& rows) {
  return widen<Wide>(column.read(rows.keys, rows.version()));
}

bool is_sum(Statistic statistic) {
  return statistic == Statistic::Sum || statistic == Statistic::AbsoluteSum;
}

/// Calls `visit(row, sign)` for the rows that are not null, with a constant for the usual sign.
template <class Visit> void for_each_value(const Chunk& values, int sign, Visit visit) {
  if (values.validity() != nullptr) {
    for_each_set_bit(values.validity(), values.size(), [&](std::size_t row) { visit(row, sign); });
  } else if (sign > 0) {
    for (std::size_t row = 0, size = values.size(); row < size; ++row) {
      visit(row, 1);
    }
  } else {
    for (std::size_t row = 0, size = values.size(); row < size; ++row) {
      visit(row, -1);
    }
  }
}

/// An aggregator whose state is a `Total` for each group, and whose result is null while that has
/// counted no value.
template <class Total> class Totalling : public Aggregator {
public:
  Totalling(Statistic statistic, const TableData& parent, std::vector<std::size_t> inputs)
      : Aggregator(is_sum(statistic) && std::is_same_v<Total, IntegerTotal> ? Type::Long
                                                                            : Type::Double,
                   std::move(inputs)),
        statistic_(statistic), name_(parent.schema[this->inputs()[0]].name) {}

  void reserve(std::size_t bound) override { totals_.resize(bound); }

  [[nodiscard]] Chunk results(std::span<const GroupId> groups) override {
    Chunk chunk(type(), groups.size());
    for (std::size_t index = 0; index < groups.size(); ++index) {
      const Total& total = totals_[groups[index]];
      if (total.count == 0) {
        chunk.set_null(index);
        chunk.mutable_cells<std::int64_t>()[index] = 0;
      } else if (type() == Type::Long) {
        chunk.mutable_cells<std::int64_t>()[index] = long_of(groups[index]);
      } else {
        chunk.mutable_cells<double>()[index] = double_of(total);
      }
    }
    return chunk;
  }

protected:
  Array<Total>& totals() { return totals_; }

private:
  [[nodiscard]] std::int64_t long_of(GroupId group) const {
    if constexpr (std::is_same_v<Total, IntegerTotal>) {
      if (totals_[group].fits_long()) {
        return totals_[group].as_long();
      }
    }
    throw GroupError(group, fmt::format("the sum of column '{0}' does not fit a long; cast it "
                                        "first, as in \"{0} = (double){0}\"",
                                        name_));
  }

  [[nodiscard]] double double_of(const Total& total) const {
    if constexpr (std::is_same_v<Total, Moments>) {
      return static_cast<double>(statistic_ == Statistic::Variance ? total.variance()
                                                                   : std::sqrt(total.variance()));
    } else {
      return total.divided_by(is_sum(statistic_) ? 1 : static_cast<double>(total.count));
    }
  }

  Statistic statistic_;
  std::string name_;
  Array<Total> totals_;
};

template <class Total, class Wide, bool absolute = false>
class OfColumn final : public Totalling<Total> {
public:
  OfColumn(Statistic statistic, const TableData& parent, std::size_t column)
      : Totalling<Total>(statistic, parent, {column}), values_(parent.columns[column]) {}

  void apply(const GroupedRows& rows) override {
    const Chunk values = read_as<Wide>(*values_, rows);
    Total* const totals = this->totals().data();
    const GroupId* const groups = rows.groups.data();
    const auto add = [=, cells = values.cells<Wide>().data()](std::size_t row, int sign) {
      if constexpr (absolute) {
        totals[groups[row]].add(magnitude(cells[row]), sign);
      } else {
        totals[groups[row]].add(cells[row], sign);
      }
    };
    if (this->totals().size() * sizeof(Total) <= cached_bytes) {
      for_each_value(values, rows.sign, add);
      return;
    }
    for_each_value(values, rows.sign, [=, last = values.size() - 1](std::size_t row, int sign) {
      __builtin_prefetch(&totals[groups[std::min(row + prefetch_distance, last)]], 1);
      add(row, sign);
    });
  }

private:
  ColumnPtr values_;
};

template <class Total, class Wide>
AggregatorPtr make_total(Statistic statistic, const TableData& parent, std::size_t column) {
  if (statistic == Statistic::AbsoluteSum) {
    return std::make_unique<OfColumn<Total, Wide, true>>(statistic, parent, column);
  }
  return std::make_unique<OfColumn<Total, Wide>>(statistic, parent, column);
}

/// The sums of the products and, for an average, of the weights.
template <class Total> class Weighted final : public Totalling<Total> {
  static constexpr bool exact = std::is_same_v<Total, IntegerTotal>;
  using Wide = std::conditional_t<exact, std::int64_t, double>;
  using Product = std::conditional_t<exact, Int128, double>;

public:
  Weighted(Statistic statistic, const TableData& parent, std::size_t column, std::size_t weights)
      : Totalling<Total>(Statistic::Sum, parent, {column, weights}),
        averages_(statistic == Statistic::Average), values_(parent.columns[column]),
        weights_(parent.columns[weights]) {}

  void reserve(std::size_t bound) override {
    Totalling<Total>::reserve(bound);
    weight_totals_.resize(averages_ ? bound : 0);
  }

  void apply(const GroupedRows& rows) override {
    Chunk values = read_as<Wide>(*values_, rows);
    const Chunk weights = read_as<Wide>(*weights_, rows);
    if constexpr (!exact) {
      add_non_finite(values, rows);
      add_non_finite(weights, rows);
    }
    values.add_nulls_of(weights);
    const auto value = values.cells<Wide>();
    const auto weight = weights.cells<Wide>();
    for_each_value(values, rows.sign, [&](std::size_t row, int sign) {
      this->totals()[rows.groups[row]].add(Product{value[row]} * weight[row], sign);
      if (averages_) {
        weight_totals_[rows.groups[row]].add(weight[row], sign);
      }
    });
  }

  [[nodiscard]] Chunk results(std::span<const GroupId> groups) override {
    Chunk chunk = Totalling<Total>::results(groups);
    for (std::size_t index = 0; averages_ && index < groups.size(); ++index) {
      chunk.mutable_cells<double>()[index] /= weight_totals_[groups[index]].divided_by(1);
    }
    return chunk;
  }

private:
  /// As in Deephaven, each makes the result NaN, even if its row is skipped for a null.
  void add_non_finite(const Chunk& chunk, const GroupedRows& rows) {
    const auto cells = chunk.cells<double>();
    for_each_value(chunk, rows.sign, [&](std::size_t row, int sign) {
      if (!std::isfinite(cells[row])) [[unlikely]] {
        this->totals()[rows.groups[row]].add(double{NAN}, sign);
      }
    });
  }

  bool averages_;
  ColumnPtr values_;
  ColumnPtr weights_;
  Array<Total> weight_totals_;
};

class Count final : public Aggregator {
public:
  Count(std::vector<BoundFormula> filters, std::vector<std::size_t> inputs)
      : Aggregator(Type::Long, std::move(inputs)), filters_(std::move(filters)) {}

  void reserve(std::size_t bound) override { counts_.resize(bound); }

  void apply(const GroupedRows& rows) override {
    std::int64_t* const counts = counts_.data();
    const int sign = rows.sign;
    for (const GroupId group : passing(rows)) {
      counts[group] += sign;
    }
  }

  [[nodiscard]] Chunk results(std::span<const GroupId> groups) override {
    Chunk chunk(Type::Long, groups.size());
    std::ranges::transform(groups, chunk.mutable_cells<std::int64_t>().begin(),
                           [this](GroupId group) { return counts_[group]; });
    return chunk;
  }

private:
  /// The groups of the rows that pass. Each filter sees only those that passed the ones before it.
  std::span<const GroupId> passing(const GroupedRows& rows) {
    Keys keys = rows.keys;
    std::span<const GroupId> groups = rows.groups;
    for (auto filter = filters_.begin(); filter != filters_.end() && !groups.empty(); ++filter) {
      const Chunk results = filter->evaluate(keys, rows.version(), {});
      const auto passes = results.cells<std::int8_t>();
      passed_keys_.resize(rows.keys.size());
      passed_groups_.resize(rows.keys.size());
      std::size_t count = 0;
      for_each_value(results, +1, [&](std::size_t row, int /*sign*/) {
        passed_keys_[count] = keys[row];
        passed_groups_[count] = groups[row];
        count += passes[row] != 0 ? 1 : 0;
      });
      keys = Keys::ascending(std::span(passed_keys_).first(count));
      groups = std::span(passed_groups_).first(count);
    }
    return groups;
  }

  std::vector<BoundFormula> filters_;
  Array<std::int64_t> counts_;
  Array<RowKey> passed_keys_;
  Array<GroupId> passed_groups_;
};

/// Whether the column is floating. Throws if it is no number at all.
bool is_floating_number(const Field& field, bool counts_trues) {
  if (!field.type.is_number() && field.type != Type::Char &&
      (field.type != Type::Bool || !counts_trues)) {
    fail(ErrorKind::TypeMismatch,
         "column '{}' is {}, but this aggregation needs a number; drop the column or make it a key",
         field.name, field.type.name());
  }
  return field.type.is_floating();
}

} // namespace

AggregatorPtr make_count(std::vector<BoundFormula> filters) {
  std::vector<std::size_t> inputs;
  for (const BoundFormula& filter : filters) {
    inputs.insert(inputs.end(), filter.formula().columns().begin(),
                  filter.formula().columns().end());
  }
  return std::make_unique<Count>(std::move(filters), std::move(inputs));
}

AggregatorPtr make_statistic(Statistic statistic, const TableData& parent, std::size_t column) {
  const bool floating = is_floating_number(parent.schema[column], is_sum(statistic));
  if (statistic == Statistic::Variance || statistic == Statistic::Deviation) {
    if (floating) {
      return std::make_unique<OfColumn<Moments, double>>(statistic, parent, column);
    }
    return std::make_unique<OfColumn<Moments, std::int64_t>>(statistic, parent, column);
  }
  if (!floating) {
    return make_total<IntegerTotal, std::int64_t>(statistic, parent, column);
  }
  if (parent.growth == Growth::Any) {
    return make_total<ExactTotal, double>(statistic, parent, column);
  }
  return make_total<CompensatedTotal, double>(statistic, parent, column);
}

AggregatorPtr make_weighted(Statistic statistic, const TableData& parent, std::size_t column,
                            std::size_t weights) {
  const bool floating_values = is_floating_number(parent.schema[column], false);
  const bool floating_weights = is_floating_number(parent.schema[weights], false);
  if (!floating_values && !floating_weights && statistic == Statistic::Sum) {
    return std::make_unique<Weighted<IntegerTotal>>(statistic, parent, column, weights);
  }
  if (parent.growth == Growth::Any) {
    return std::make_unique<Weighted<ExactTotal>>(statistic, parent, column, weights);
  }
  return std::make_unique<Weighted<CompensatedTotal>>(statistic, parent, column, weights);
}

} // namespace tickgraph
