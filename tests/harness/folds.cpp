#include "tests/harness/folds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace tickgraph::harness {
namespace {

/// Holds every long, and the product of any two doubles without overflow.
using Wide = long double;
static_assert(std::numeric_limits<Wide>::digits >= 64);

/// A floating result may be off by this share of the summed magnitudes of its rows.
constexpr Wide tolerance = 1e-12;

/// Keeps what each addition rounds off as a further part, so nothing is lost (Shewchuk, 1997).
class ExactSum {
public:
  void add(Wide term) {
    if (!std::isfinite(term)) {
      not_finite_ += term;
      return;
    }
    magnitude_ += std::abs(term);
    std::size_t kept = 0;
    for (Wide part : parts_) {
      if (std::abs(term) < std::abs(part)) {
        std::swap(term, part);
      }
      const Wide rounded = term + part;
      if (const Wide lost = part - (rounded - term); lost != 0) {
        parts_[kept++] = lost;
      }
      term = rounded;
    }
    parts_.resize(kept);
    parts_.push_back(term);
  }

  [[nodiscard]] Wide value() const {
    return std::accumulate(parts_.begin(), parts_.end(), not_finite_);
  }
  [[nodiscard]] Wide slack() const { return tolerance * magnitude_; }

private:
  std::vector<Wide> parts_;
  Wide not_finite_ = 0;
  Wide magnitude_ = 0;
};

Wide number(const Value& value) {
  return value.type().is_floating() ? value.as_double() : static_cast<Wide>(value.as_long());
}

bool is_nan(const Value& value) {
  return value.type().is_floating() && !value.is_null() && std::isnan(value.as_double());
}

Expected near(Wide value, Wide slack) {
  // The last term is for results that round to a subnormal.
  return {static_cast<double>(value),
          static_cast<double>(slack) + std::numeric_limits<double>::denorm_min()};
}

Expected sum_or_mean(const std::vector<Term>& terms, bool mean, bool absolute) {
  ExactSum sum;
  ExactSum weights;
  for (const Term& term : terms) {
    const Wide product = number(*term.value) * number(*term.weight);
    sum.add(absolute ? std::abs(product) : product);
    weights.add(number(*term.weight));
  }
  if (!mean) {
    const bool floating =
        terms[0].value->type().is_floating() || terms[0].weight->type().is_floating();
    return floating ? near(sum.value(), sum.slack())
                    : Expected{static_cast<std::int64_t>(sum.value())};
  }
  const Wide result = sum.value() / weights.value();
  if (!std::isfinite(result)) {
    // Divided by no weight, a sum within its slack of zero may give NaN or either infinity.
    const bool any = sum.slack() > 0 && std::abs(sum.value()) <= sum.slack();
    return near(result, any ? std::numeric_limits<Wide>::infinity() : 0);
  }
  return near(result,
              (sum.slack() + std::abs(result) * weights.slack()) / std::abs(weights.value()));
}

Expected spread(const std::vector<Term>& terms, bool root) {
  const auto count = static_cast<Wide>(terms.size());
  ExactSum sum;
  ExactSum squares;
  for (const Term& term : terms) {
    sum.add(number(*term.value));
    squares.add(number(*term.value) * number(*term.value));
  }
  const Wide mean = sum.value() / count;
  if (terms.size() == 1 || !std::isfinite(mean)) {
    return {std::numeric_limits<double>::quiet_NaN()};
  }
  ExactSum deviations;
  for (const Term& term : terms) {
    deviations.add((number(*term.value) - mean) * (number(*term.value) - mean));
  }
  const Wide variance = deviations.value() / (count - 1);
  const Wide slack = squares.slack() / (count - 1);
  if (!root) {
    return near(variance, slack);
  }
  return near(std::sqrt(variance),
              std::sqrt(variance + slack) - std::sqrt(std::max(variance - slack, Wide{0})));
}

Expected extreme(const std::vector<Term>& terms, bool greatest) {
  const auto [least, most] = std::ranges::minmax(terms, [](const Term& left, const Term& right) {
    return std::is_lt(order(*left.value, *right.value));
  });
  return {greatest || is_nan(*most.value) ? *most.value : *least.value, 0};
}

Row values_of(const std::vector<Term>& terms) {
  Row values(terms.size());
  std::ranges::transform(terms, values.begin(), [](const Term& term) { return *term.value; });
  return values;
}

Row sorted_values(const std::vector<Term>& terms) {
  Row values = values_of(terms);
  std::ranges::sort(
      values, [](const Value& left, const Value& right) { return std::is_lt(order(left, right)); });
  return values;
}

bool has_mean_of_two(Type type) {
  return type == Type::Int || type == Type::Long || type.is_floating();
}

Expected percentile(const std::vector<Term>& terms, double share, bool averages) {
  const Row values = sorted_values(terms);
  if (is_nan(values.back())) {
    return {values.back()};
  }
  if (!averages) {
    return {values[static_cast<std::size_t>(
                std::lround(static_cast<double>(values.size() - 1) * share))],
            0};
  }
  const auto mean = static_cast<double>(
      (number(values[(values.size() - 1) / 2]) + number(values[values.size() / 2])) / 2);
  return {values[0].type() == Type::Float ? Value(static_cast<float>(mean)) : Value(mean), 0};
}

Expected of_distinct(const std::string& aggregation, Type type, const std::vector<Term>& group) {
  Row values = sorted_values(group);
  const auto repeats = std::ranges::unique(
      values, [](const Value& left, const Value& right) { return std::is_eq(order(left, right)); });
  values.erase(repeats.begin(), repeats.end());
  if (!aggregation.ends_with("_with_nulls")) {
    std::erase_if(values, [](const Value& value) { return value.is_null() || is_nan(value); });
  }
  if (values.empty()) {
    return {};
  }
  if (aggregation.starts_with("unique")) {
    return {values.size() == 1 ? values[0] : Value(), 0};
  }
  return {aggregation.starts_with("count") ? Value(std::ssize(values))
                                           : Value::vector(type, values)};
}

} // namespace

Type result_type(const std::string& aggregation, Type value, Type weight) {
  if (aggregation.starts_with("count")) {
    return Type::Long;
  }
  if (aggregation == "group" || aggregation.starts_with("distinct")) {
    return Type::vector_of(value);
  }
  if (aggregation == "median" && has_mean_of_two(value)) {
    return value == Type::Float ? value : Type::Double;
  }
  if (aggregation.ends_with("sum")) {
    return value.is_floating() || weight.is_floating() ? Type::Double : Type::Long;
  }
  const bool computes =
      aggregation.ends_with("avg") || aggregation == "var" || aggregation == "std";
  return computes ? Type::Double : value;
}

Expected fold(const std::string& aggregation, Type type, const std::vector<Term>& group) {
  if (aggregation == "count") {
    return {static_cast<std::int64_t>(group.size())};
  }
  if (aggregation == "count_positive") {
    return {std::ranges::count_if(group, [](const Term& term) {
      return !term.weight->is_null() && number(*term.weight) > 0;
    })};
  }
  if (aggregation == "group") {
    return {Value::vector(type, values_of(group))};
  }
  if (aggregation.starts_with("unique") || aggregation.find("distinct") != std::string::npos) {
    return of_distinct(aggregation, type, group);
  }
  if (!group.empty() && (aggregation.ends_with("first") || aggregation.ends_with("last"))) {
    return {*(aggregation.ends_with("first") ? group.front() : group.back()).value};
  }
  std::vector<Term> terms = group;
  std::erase_if(terms,
                [](const Term& term) { return term.value->is_null() || term.weight->is_null(); });
  if (terms.empty()) {
    return {};
  }
  if (aggregation == "min" || aggregation == "max") {
    return extreme(terms, aggregation == "max");
  }
  if (aggregation == "median") {
    return percentile(terms, 0.5, has_mean_of_two(type));
  }
  if (aggregation.starts_with("pct")) {
    return percentile(terms, std::stod(aggregation.substr(3)) / 100, false);
  }
  if (aggregation == "var" || aggregation == "std") {
    return spread(terms, aggregation == "std");
  }
  return sum_or_mean(terms, aggregation.ends_with("avg"), aggregation == "abs_sum");
}

} // namespace tickgraph::harness
