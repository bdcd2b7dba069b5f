#pragma once

#include "operators/window/kernel.hpp"

#include <cmath>

// A fold sums up consecutive rows in a `State`: `lift` gives that of one row, `join` that of two
// neighbouring ranges, and `State{}` is that of no rows. Nothing is ever taken back out of a state,
// so a row that has left a window leaves no trace in it.

namespace tickgraph::window {

/// Counts the cells that are not null.
struct Count {
  using Item = Cell<std::int64_t>;
  using State = std::int64_t;

  static State lift(const Item& item) { return item ? 1 : 0; }
  static State join(State left, State right) { return left + right; }
  static Cell<std::int64_t> result(State count) { return Cell<std::int64_t>::of(count); }
};

/// A sum of doubles, with the rounding error of its additions.
struct PreciseSum {
  double sum = 0;
  double error = 0;
  /// Terms that are huge or not finite, scaled down so that no partial sum can overflow.
  double scaled = 0;

  static constexpr double scale = 0x1p64;

  static PreciseSum of(double term) {
    return std::abs(term) < 0x1p960 ? PreciseSum{.sum = term} : PreciseSum{.scaled = term / scale};
  }

  PreciseSum operator+(const PreciseSum& other) const {
    const double total = sum + other.sum;
    const double absorbed = total - sum;
    const double lost = (sum - (total - absorbed)) + (other.sum - absorbed);
    return {total, error + other.error + lost, scaled + other.scaled};
  }

  [[nodiscard]] double divided_by(double divisor) const {
    return scaled == 0 ? (sum + error) / divisor
                       : (scaled + (sum + error) / scale) / divisor * scale;
  }
};

/// The sum of longs or doubles, or their average.
template <class T, bool Averages> struct Sum {
  static constexpr bool is_exact = std::is_integral_v<T>;
  using Item = Cell<T>;
  using Result = Cell<std::conditional_t<Averages, double, T>>;

  struct State {
    std::conditional_t<is_exact, Int128, PreciseSum> total{};
    std::int64_t count = 0;
  };

  static State lift(const Item& item) {
    if (!item) {
      return {};
    }
    if constexpr (is_exact) {
      return {item.value, 1};
    } else {
      return {PreciseSum::of(item.value), 1};
    }
  }

  static State join(const State& left, const State& right) {
    return {left.total + right.total, left.count + right.count};
  }

  static Result result(const State& state) {
    if (state.count == 0) {
      return {};
    }
    const double divisor = Averages ? static_cast<double>(state.count) : 1;
    if constexpr (!is_exact) {
      return Result::of(state.total.divided_by(divisor));
    } else {
      const auto low = static_cast<std::int64_t>(state.total);
      const bool fits = low == state.total;
      if constexpr (Averages) {
        return Result::of((fits ? static_cast<double>(low) : static_cast<double>(state.total)) /
                          divisor);
      } else {
        return {low, fits ? Presence::Value : Presence::Overflow};
      }
    }
  }
};

/// Its items are a value and a weight.
struct WeightedAverage {
  using Item = std::pair<Cell<double>, Cell<double>>;

  struct State {
    PreciseSum products;
    PreciseSum weights;
    bool has_any = false;
  };

  static State lift(const Item& item) {
    const auto& [value, weight] = item;
    return value && weight ? State{PreciseSum::of(value.value * weight.value),
                                   PreciseSum::of(weight.value), true}
                           : State();
  }

  static State join(const State& left, const State& right) {
    return {left.products + right.products, left.weights + right.weights,
            left.has_any || right.has_any};
  }

  static Cell<double> result(const State& state) {
    return state.has_any ? Cell<double>::of(state.products.divided_by(state.weights.divided_by(1)))
                         : Cell<double>();
  }
};

/// A product of doubles. It has an exponent of its own, so only the result can overflow.
struct Product {
  using Item = Cell<double>;

  struct State {
    double factor = 1;
    std::int64_t exponent = 0;
    bool has_any = false;
  };

  static State lift(const Item& item) { return item ? rescaled(item.value, 0, true) : State(); }

  static State join(const State& left, const State& right) {
    return rescaled(left.factor * right.factor, left.exponent + right.exponent,
                    left.has_any || right.has_any);
  }

  static Cell<double> result(const State& state) {
    return {state.exponent == 0 ? state.factor : std::scalbln(state.factor, state.exponent),
            static_cast<Presence>(state.has_any)};
  }

  static State rescaled(double factor, std::int64_t exponent, bool has_any) {
    int shift = 0;
    if ((std::abs(factor) > 0x1p500 || std::abs(factor) < 0x1p-500) && std::isfinite(factor)) {
      factor = std::frexp(factor, &shift);
    }
    return {factor, exponent + shift, has_any};
  }
};

/// The deviation of a sample, by the pairwise update of Chan, Golub and LeVeque. The mean is kept
/// as a distance from the first value, so that close values lose no digits to their size.
template <class T> struct Deviation {
  using Item = Cell<T>;

  struct State {
    // These are wider than a double so that no square overflows or vanishes.
    long double mean = 0;
    long double squares = 0;
    T origin = 0;
    std::int64_t count = 0;
  };

  static State lift(const Item& item) {
    return item ? State{.origin = item.value, .count = 1} : State();
  }

  static State join(const State& left, const State& right) {
    if (left.count == 0 || right.count == 0) {
      return left.count == 0 ? right : left;
    }
    const std::int64_t count = left.count + right.count;
    const long double gap =
        (static_cast<long double>(right.origin) - left.origin) + (right.mean - left.mean);
    const long double step = gap * right.count / count;
    return {left.mean + step, left.squares + right.squares + gap * step * left.count, left.origin,
            count};
  }

  static Cell<double> result(const State& state) {
    if (state.count < 2 || !std::isfinite(state.squares)) {
      return {NAN, static_cast<Presence>(state.count > 0)};
    }
    return Cell<double>::of(static_cast<double>(std::sqrt(state.squares / (state.count - 1))));
  }
};

/// The least or the greatest value. NaN beats any other.
template <class T> struct Extreme {
  using Item = Cell<T>;
  using State = Cell<T>;

  bool greatest;

  static State lift(const Item& item) { return item; }
  static State result(const State& state) { return state; }

  [[nodiscard]] State join(const State& left, const State& right) const {
    if (!left || !right) {
      return left ? left : right;
    }
    bool replaces = greatest ? left.value < right.value : right.value < left.value;
    if constexpr (std::is_floating_point_v<T>) {
      replaces = replaces || std::isnan(right.value);
    }
    return State::of(replaces ? right.value : left.value);
  }
};

} // namespace tickgraph::window
