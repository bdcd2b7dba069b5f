#include "operators/formula/checked.hpp"
#include "operators/formula/conditions.hpp"
#include "operators/formula/conversions.hpp"
#include "operators/formula/rowwise.hpp"
#include "operators/formula/simd.hpp"

#include <cmath>
#include <numbers>

namespace tickgraph::formula {
namespace {

using std::int32_t;
using std::int64_t;
using std::optional;

constexpr std::pair<std::string_view, simd::Unary> vectorized_functions[] = {
    {"sqrt", simd::Unary::Sqrt},
    {"floor", simd::Unary::Floor},
    {"ceil", simd::Unary::Ceil},
    {"rint", simd::Unary::Rint}};

constexpr std::pair<std::string_view, double (*)(double)> unary_functions[] = {
    {"sin", ::sin},
    {"cos", ::cos},
    {"tan", ::tan},
    {"asin", ::asin},
    {"acos", ::acos},
    {"atan", ::atan},
    {"sinh", ::sinh},
    {"cosh", ::cosh},
    {"tanh", ::tanh},
    {"exp", ::exp},
    {"log", ::log},
    {"log10", ::log10},
    {"log1p", ::log1p},
    {"expm1", ::expm1},
    {"cbrt", ::cbrt},
    {"toRadians", [](double degrees) { return degrees * (std::numbers::pi / 180); }},
    {"toDegrees", [](double radians) { return radians * (180 / std::numbers::pi); }}};

/// C gives 1 for a base of 1 and any exponent, but here NaN spreads.
double power(double base, double exponent) {
  if (exponent == 2) {
    return base * base;
  }
  return std::fabs(base) == 1 && !std::isfinite(exponent) ? std::nan("") : std::pow(base, exponent);
}

constexpr std::pair<std::string_view, double (*)(double, double)> binary_functions[] = {
    {"pow", power}, {"atan2", ::atan2}, {"hypot", ::hypot}};

Kernel kernel_for(simd::Unary operation) {
  return [operation](const KernelInput& input) {
    Chunk result = input.allocate();
    simd::apply(operation, input[0], result);
    return result;
  };
}

template <class T> struct Absolute {
  T operator()(T number) const { return checked_integer<T>(number < 0 ? -Int128{number} : number); }
};

int64_t round_half_up(double number) {
  // Adding a half first would round the largest double below 0.5 up.
  const double below = std::floor(number);
  const double rounded = below + (number - below >= 0.5 ? 1 : 0);
  if (rounded < -0x1p63 || rounded >= 0x1p63) {
    fail(ErrorKind::Evaluation, "{} does not fit in long; use rint, which gives a double", number);
  }
  return std::isnan(number) ? 0 : static_cast<int64_t>(rounded);
}

template <class T> void require_interval(T interval) {
  if (interval <= 0) {
    fail(ErrorKind::Evaluation, "the interval of a bin must be positive, not {}", T{interval});
  }
}

/// `Edge` is -1 for the multiple at or below the value, and 1 for the one at or above.
template <class T, int Edge> class Bin {
public:
  T operator()(T value, T interval, T offset) {
    require_interval(interval);
    if constexpr (std::is_floating_point_v<T>) {
      const T steps = (value - offset) / interval;
      return interval * (Edge < 0 ? std::floor(steps) : std::ceil(steps)) + offset;
    } else {
      // Times come in order, so most rows share the last one's bin and need no division.
      const auto high = static_cast<std::uint64_t>(Edge < 0 ? value : edge_);
      const auto low = static_cast<std::uint64_t>(Edge < 0 ? edge_ : value);
      if (interval != interval_ || offset != offset_ ||
          (Edge < 0 ? value < edge_ : value > edge_) ||
          high - low >= static_cast<std::uint64_t>(interval)) {
        find_edge(value, interval, offset);
      }
      return edge_;
    }
  }

private:
  void find_edge(T value, T interval, T offset) {
    int64_t past =
        floor_modulo(value, interval) - (offset == 0 ? 0 : floor_modulo(offset, interval));
    past += past < 0 ? interval : 0;
    edge_ = checked<T>(Int128{value} - past + (Edge > 0 && past > 0 ? interval : 0),
                       "the edge of the bin is out of the range of its type");
    interval_ = interval;
    offset_ = offset;
  }

  T edge_ = 0;
  T interval_ = 0;
  T offset_ = 0;
};

template <int Edge> void add_bins(FunctionRegistry& registry, std::string_view name) {
  add_rowwise(registry, name, Bin<int32_t, Edge>());
  add_rowwise(registry, name, Bin<int64_t, Edge>());
  add_rowwise(registry, name, Bin<float, Edge>());
  add_rowwise(registry, name, Bin<double, Edge>());
  for (const Type interval : {Type::Long, Type::Duration}) {
    for (const Type offset : {Type::Long, Type::Duration}) {
      registry.add(name, {Type::Instant, interval, offset}, Type::Instant,
                   &rowwise_kernel<Bin<int64_t, Edge>>);
    }
  }
  registry.add_generic(name, "the same without the last, an offset", [](Call& call) -> NodePtr {
    if (call.arguments.size() != 2) {
      return nullptr;
    }
    return call.forward(call.name, {call.arguments[0], call.arguments[1], call.constant(0)});
  });
}

template <class T> struct InRange {
  /// A null bound is the lowest value, as it is in a comparison.
  bool operator()(optional<T> value, optional<T> low, optional<T> high) const {
    return value && value >= low && value <= high;
  }
};

template <class T> struct Clamp {
  /// A null bound is no bound.
  T operator()(T value, optional<T> low, optional<T> high) const {
    if (low && high && !(*low <= *high)) {
      fail(ErrorKind::Evaluation, "clamp needs its bounds in order, not {} and {}", T{*low},
           T{*high});
    }
    return low && value < *low ? *low : high && value > *high ? *high : value;
  }
};

template <class T> void add_floating_functions(FunctionRegistry& registry) {
  add_rowwise(registry, "clamp", Clamp<T>());
  add_rowwise(registry, "replaceIfNaN", [](optional<T> value, optional<T> replacement) {
    return value && std::isnan(*value) ? replacement : value;
  });
  add_rowwise(registry, "replaceIfNullOrNaN", [](optional<T> value, optional<T> replacement) {
    return !value || std::isnan(*value) ? replacement : value;
  });
  add_rowwise(registry, "replaceIfNonFinite", [](optional<T> value, optional<T> replacement) {
    return value && std::isfinite(*value) ? value : replacement;
  });
}

Chunk replace_nulls(const KernelInput& input) {
  if (input[0].validity() == nullptr || is_scalar(input[0])) {
    return broadcast(input[is_null_scalar(input[0]) ? 1 : 0], input.count);
  }
  return select_rows(input[0].validity(), input[0], input[1], input.count);
}

void add_null_functions(FunctionRegistry& registry) {
  registry.add_generic("isNull", "any value", [](Call& call) -> NodePtr {
    if (call.arguments.size() != 1) {
      return nullptr;
    }
    return compare(call.builder, "==", call.arguments[0], call.constant(Value()), call.place);
  });
  registry.add_generic("replaceIfNull", "two values of one type", [](Call& call) -> NodePtr {
    const auto type =
        call.arguments.size() == 2 ? unify(call.builder, call.arguments) : std::nullopt;
    return type ? call.run(*type, replace_nulls, Cost::Slight) : nullptr;
  });
  add_rowwise(registry, "isNaN", [](optional<double> x) { return x && std::isnan(*x); });
  add_rowwise(registry, "isInf", [](optional<double> x) { return x && std::isinf(*x); });
  add_rowwise(registry, "isFinite", [](optional<double> x) { return x && std::isfinite(*x); });
  registry.alias("Double.isInfinite", "isInf");
  // Integers pass through unchanged, and must not be rounded to float on the way.
  for (const Type type : {Type::Int, Type::Long}) {
    registry.add("replaceIfNaN", {type, type}, [](Call& call) { return call.arguments[0]; });
    registry.add("replaceIfNullOrNaN", {type, type}, type, replace_nulls, Cost::Slight);
    registry.add("replaceIfNonFinite", {type, type}, type, replace_nulls, Cost::Slight);
  }
}

void add_math(FunctionRegistry& registry) {
  for (const auto& [name, operation] : vectorized_functions) {
    registry.add(name, {Type::Double}, Type::Double, kernel_for(operation), Cost::Slight);
  }
  for (const auto& [name, function] : unary_functions) {
    registry.add(name, {Type::Double}, Type::Double,
                 [call = function](const KernelInput& input) { return each_row(input, call); });
  }
  for (const auto& [name, function] : binary_functions) {
    registry.add(name, {Type::Double, Type::Double}, Type::Double,
                 [call = function](const KernelInput& input) { return each_row(input, call); });
  }
  add_rowwise(registry, "abs", Absolute<std::int8_t>());
  add_rowwise(registry, "abs", Absolute<std::int16_t>());
  add_rowwise(registry, "abs", Absolute<int32_t>());
  add_rowwise(registry, "abs", Absolute<int64_t>());
  add_rowwise(registry, "abs", [](float number) { return std::fabs(number); });
  registry.add("abs", {Type::Double}, Type::Double, kernel_for(simd::Unary::Abs), Cost::Slight);
  registry.add("round", {Type::Long}, [](Call& call) { return call.arguments[0]; });
  add_rowwise(registry, "round", [](double number) { return round_half_up(number); });
  add_rowwise(registry, "signum", [](double x) {
    return std::isnan(x) ? std::nullopt : optional(x > 0 ? 1 : x < 0 ? -1 : 0);
  });
}

} // namespace

void add_number_functions(FunctionRegistry& registry) {
  add_math(registry);
  add_null_functions(registry);
  add_bins<-1>(registry, "lowerBin");
  add_bins<1>(registry, "upperBin");
  add_rowwise(registry, "inRange", InRange<int64_t>());
  add_rowwise(registry, "inRange", InRange<double>());
  add_rowwise(registry, "inRange", InRange<Instant>());
  add_rowwise(registry, "clamp", Clamp<int32_t>());
  add_rowwise(registry, "clamp", Clamp<int64_t>());
  add_floating_functions<float>(registry);
  add_floating_functions<double>(registry);
}

} // namespace tickgraph::formula
