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

Expected near(Wide value, Wide slack) {
  // The last term is for results that round to a subnormal.
  return {static_cast<double>(value),
          static_cast<double>(slack) + std::numeric_limits<double>::denorm_min()};
}

Expected sum_or_mean(const std::vector<Term>& terms, bool mean) {
  ExactSum sum;
  ExactSum weights;
  for (const Term& term : terms) {
    sum.add(number(*term.value) * number(*term.weight));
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
  const bool has_nan = most.value->type().is_floating() && std::isnan(most.value->as_double());
  return {greatest || has_nan ? *most.value : *least.value, 0};
}

} // namespace

Type result_type(const std::string& aggregation, Type value, Type weight) {
  if (aggregation == "count") {
    return Type::Long;
  }
  if (aggregation.ends_with("sum")) {
    return value.is_floating() || weight.is_floating() ? Type::Double : Type::Long;
  }
  const bool computes =
      aggregation.ends_with("avg") || aggregation == "var" || aggregation == "std";
  return computes ? Type::Double : value;
}

Expected fold(const std::string& aggregation, const std::vector<Term>& group) {
  if (aggregation == "count") {
    return {static_cast<std::int64_t>(group.size())};
  }
  if (aggregation == "first" || aggregation == "last") {
    return {*(aggregation == "first" ? group.front() : group.back()).value};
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
  if (aggregation == "var" || aggregation == "std") {
    return spread(terms, aggregation == "std");
  }
  return sum_or_mean(terms, aggregation.ends_with("avg"));
}

} // namespace tickgraph::harness
