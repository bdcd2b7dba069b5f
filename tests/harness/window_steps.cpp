#include "tests/harness/window_steps.hpp"

#include "tests/harness/folds.hpp"
#include "tests/harness/steps.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace tickgraph::harness {
namespace {

using Group = std::vector<const Row*>;

/// One result column of an operation, computed from scratch for each row.
class Naive {
public:
  Naive(const Call& op, const Schema& schema, const std::string& source)
      : op_(op), schema_(schema), by_time_(op.name.ends_with("_time")), name_(op.name),
        column_(source.empty() ? 0 : schema.index_of(source)), source_(schema[column_].type) {
    if (by_time_ || name_.ends_with("_tick")) {
      name_.resize(name_.size() - 5);
    }
    is_rolling_ = name_.starts_with("rolling_");
    if (is_rolling_ || name_.starts_with("cum_")) {
      name_.erase(0, name_.find('_') + 1);
    }
  }

  static const Argument* find(const Call& op, std::string_view name) {
    if (op.arguments.named() == nullptr) {
      return name == "cols" ? &op.arguments : nullptr;
    }
    for (const auto& [given, argument] : *op.arguments.named()) {
      if (given == name) {
        return &argument;
      }
    }
    return nullptr;
  }

  [[nodiscard]] bool looks_ahead() const {
    return is_rolling_ &&
           (by_time_ ? get("fwd_time").as_long() >= 0 : get("fwd_ticks").as_long() > 0);
  }

  [[nodiscard]] Type type() const {
    if (name_ == "group") {
      return Type::vector_of(source_);
    }
    if (name_ == "min" || name_ == "max" || name_ == "forward_fill" || name_ == "delta") {
      return source_;
    }
    const bool is_exact = name_ == "sum" || (name_ == "prod" && !is_rolling_);
    return name_.starts_with("count") || (is_exact && source_.is_integer()) ? Type::Long
                                                                            : Type::Double;
  }

  [[nodiscard]] std::vector<Expected> results(const Group& group) const {
    if (name_.starts_with("em")) {
      return exponential(group);
    }
    std::vector<Expected> results;
    results.reserve(group.size());
    for (std::size_t row = 0; row < group.size(); ++row) {
      if (name_ == "delta") {
        results.push_back(
            {difference(row > 0 ? (*group[row - 1])[column_] : Value(), (*group[row])[column_]),
             0});
      } else if (by_time_ && cell(*group[row], "ts_col").is_null()) {
        results.emplace_back();
      } else {
        results.push_back(summary(window(group, row)));
      }
    }
    return results;
  }

private:
  [[nodiscard]] const Value& get(std::string_view name) const { return *find(op_, name)->value(); }

  [[nodiscard]] const Value& cell(const Row& row, std::string_view argument) const {
    return row[schema_.index_of(get(argument).as_string())];
  }

  [[nodiscard]] Group window(const Group& group, std::size_t row) const {
    if (!is_rolling_) {
      return {group.begin(), group.begin() + static_cast<std::ptrdiff_t>(row) + 1};
    }
    const std::int64_t rev = by_time_ ? get("rev_time").as_long() : get("rev_ticks").as_long() - 1;
    const std::int64_t fwd = get(by_time_ ? "fwd_time" : "fwd_ticks").as_long();
    const std::size_t time = by_time_ ? schema_.index_of(get("ts_col").as_string()) : 0;
    Group inside;
    for (std::size_t other = 0; other < group.size(); ++other) {
      if (by_time_ && (*group[other])[time].is_null()) {
        continue;
      }
      const std::int64_t distance =
          by_time_ ? (*group[other])[time].as_long() - (*group[row])[time].as_long()
                   : static_cast<std::int64_t>(other - row);
      if (distance >= -rev && distance <= fwd) {
        inside.push_back(group[other]);
      }
    }
    return inside;
  }

  [[nodiscard]] bool counts(const Row& row) const {
    if (name_ == "count") {
      return !row[column_].is_null();
    }
    return std::ranges::all_of(*find(op_, "filters")->list(), [&](const Argument& filter) {
      const std::string& text = filter.value()->as_string();
      const Value& value = row[schema_.index_of(text.substr(0, text.find(' ')))];
      return !value.is_null() && (text.ends_with("null") || value.as_double() > 0);
    });
  }

  [[nodiscard]] Expected summary(const Group& window) const {
    if (name_.starts_with("count")) {
      return {std::ranges::count_if(window, [&](const Row* row) { return counts(*row); })};
    }
    if (name_ == "group" || name_ == "forward_fill" || name_ == "prod") {
      std::vector<Value> values;
      values.reserve(window.size());
      for (const Row* row : window) {
        values.push_back((*row)[column_]);
      }
      if (name_ == "group") {
        return {Value::vector(source_, values)};
      }
      std::erase_if(values, [](const Value& value) { return value.is_null(); });
      return values.empty()    ? Expected()
             : name_ == "prod" ? product(values)
                               : Expected{values.back()};
    }
    static const Value one = 1;
    std::vector<Term> terms;
    terms.reserve(window.size());
    for (const Row* row : window) {
      terms.push_back({&(*row)[column_], name_ == "wavg" ? &cell(*row, "wcol") : &one});
    }
    return terms.empty() ? Expected()
                         : fold(name_ == "wavg" ? "weighted_avg" : name_, source_, terms);
  }

  [[nodiscard]] Expected product(const std::vector<Value>& values) const {
    long double product = 1;
    for (const Value& value : values) {
      product *= value.as_double();
    }
    if (type() == Type::Long) {
      return {static_cast<std::int64_t>(product)};
    }
    const auto rounded = static_cast<double>(product);
    return {rounded, std::isfinite(rounded) ? std::abs(rounded) * 1e-12 + 1e-320 : 0};
  }

  [[nodiscard]] Value difference(const Value& previous, const Value& current) const {
    const std::string& control = get("delta_control").as_string();
    if (current.is_null() || (previous.is_null() && control == "null_dominates")) {
      return {};
    }
    if (previous.is_null()) {
      return control == "value_dominates" ? current : Value(0).to(source_);
    }
    if (source_.is_integer()) {
      return Value::from_cell(source_, current.as_long() - previous.as_long());
    }
    const double difference = current.as_double() - previous.as_double();
    return source_ == Type::Float ? Value(static_cast<float>(difference)) : Value(difference);
  }

  struct Decayed {
    double level = 0;
    double variance = 0;
    /// A bound on the values that still have weight.
    double size = 0;
    std::int64_t time = 0;
    int rows = 0;
  };

  void decay(Decayed& state, double value, std::int64_t time) const {
    const double past = std::exp(by_time_ ? static_cast<double>(state.time - time) /
                                                static_cast<double>(get("decay_time").as_long())
                                          : -1 / get("decay_ticks").as_double());
    const double gap = value - state.level;
    if (state.rows++ == 0) {
      state.level = value;
    } else if (by_time_ && time == state.time && source_.is_floating()) {
      return;
    } else if (name_ == "ems") {
      state.level = past * state.level + value;
    } else if (name_ == "emmin" || name_ == "emmax") {
      state.level = (name_ == "emmin") == (value < past * state.level) && !std::isnan(state.level)
                        ? value
                        : past * state.level;
    } else if (past < 1) {
      state.variance = past * (state.variance + (1 - past) * gap * gap);
      state.level = past * state.level + (1 - past) * value;
    }
    state.size = std::max(state.size, std::abs(value));
    state.time = time;
  }

  [[nodiscard]] std::vector<Expected> exponential(const Group& group) const {
    const Call control{"", *find(op_, "op_control")};
    std::vector<Expected> results;
    results.reserve(group.size());
    Decayed state;
    for (const Row* row : group) {
      const Value& value = (*row)[column_];
      const Value time = by_time_ ? cell(*row, "ts_col") : Value(0);
      if (value.is_null() || std::isnan(value.as_double())) {
        const std::string& behavior =
            find(control, value.is_null() ? "on_null" : "on_nan")->value()->as_string();
        if (behavior != "skip") {
          state = behavior == "reset" ? Decayed() : Decayed{NAN, NAN, 0, state.time, 2};
        }
      } else if (!time.is_null()) {
        decay(state, value.as_double(), time.as_long());
      }
      const double deviation = state.rows > 1 ? std::sqrt(state.variance) : NAN;
      results.push_back(state.rows == 0 && name_ != "emstd"
                            ? Expected()
                            : Expected{name_ == "emstd" ? deviation : state.level,
                                       std::min(state.size, 1e300) * 1e-12});
    }
    return results;
  }

  const Call& op_;
  const Schema& schema_;
  bool by_time_;
  bool is_rolling_ = false;
  /// Without its prefix and suffix.
  std::string name_;
  std::size_t column_;
  Type source_;
};

/// Each result's name, and that of its source if it has one.
std::vector<std::pair<std::string, std::string>> columns_of(const Call& op) {
  if (const Argument* col = Naive::find(op, "col")) {
    return {{col->value()->as_string(), ""}};
  }
  std::vector<std::pair<std::string, std::string>> pairs;
  std::ranges::transform(*Naive::find(op, "cols")->list(), std::back_inserter(pairs),
                         [](const Argument& text) { return sides_of(text.value()->as_string()); });
  return pairs;
}

Frame recompute(const Frame& input, const std::vector<Call>& ops, const Strings& by) {
  const std::vector<std::size_t> keys = indexes_of(input.schema, by);
  std::map<Row, Group, RowLess> groups;
  for (const Row& row : input.rows) {
    groups[pick(row, keys)].push_back(&row);
  }
  Frame result = input;
  result.slack.assign(input.rows.size(), std::vector<Slack>(input.schema.size()));
  std::vector<Field> fields(input.schema.begin(), input.schema.end());
  for (const Call& op : ops) {
    for (const auto& [name, source] : columns_of(op)) {
      const Naive naive(op, input.schema, source);
      const std::size_t place = input.schema.find(name).value_or(fields.size());
      fields.resize(std::max(fields.size(), place + 1));
      fields[place] = {name, naive.type()};
      result.traits.append_only = result.traits.append_only && !naive.looks_ahead();
      for (const auto& [key, group] : groups) {
        auto row = group.begin();
        for (const Expected& expected : naive.results(group)) {
          const auto index = static_cast<std::size_t>(*row++ - input.rows.data());
          result.rows[index].resize(fields.size());
          result.slack[index].resize(fields.size());
          result.rows[index][place] = expected.value.to(naive.type());
          result.slack[index][place] = expected.slack;
        }
      }
    }
  }
  result.schema = std::move(fields);
  return result;
}

} // namespace

Step update_by(const std::vector<UpdateByOperation>& ops, const Strings& by) {
  std::vector<std::string> names;
  std::ranges::transform(ops, std::back_inserter(names), &Call::name);
  return unary(
      call("update_by", names), [=](const Table& table) { return table.update_by(ops, by); },
      [=](const Frame& input) { return recompute(input, ops, by); });
}

} // namespace tickgraph::harness
