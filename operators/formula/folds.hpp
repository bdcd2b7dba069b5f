#pragma once

#include "operators/aggregate/totals.hpp"
#include "operators/formula/checked.hpp"
#include "recycler/heap.hpp"

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <numeric>
#include <optional>
#include <variant>

// A fold is given the values that are not null, as `Cell`s, and then asked for its result.

namespace tickgraph::formula {

template <class T>
using TotalOf = std::conditional_t<std::is_floating_point_v<T>, CompensatedTotal, IntegerTotal>;

inline double result_of(const CompensatedTotal& total) { return total.divided_by(1); }

inline std::int64_t result_of(const IntegerTotal& total) {
  return checked_integer<std::int64_t>(total.fits_long() ? total.as_long() : Int128{1} << 64);
}

template <class T> std::optional<T> only_if(bool present, T value) {
  return present ? std::optional(std::move(value)) : std::nullopt;
}

template <class T> struct Sum {
  using Cell = T;
  void add(T value) { total.add(value, 1); }
  std::optional<T> result() { return only_if(total.count > 0, result_of(total)); }

  TotalOf<T> total;
};

template <class T> struct AbsoluteSum : Sum<T> {
  void add(T value) { this->total.add(magnitude(value), 1); }
};

template <class T> struct Mean : Sum<T> {
  std::optional<double> result() {
    const auto& sum = this->total;
    return only_if(sum.count > 0, sum.divided_by(static_cast<double>(sum.count)));
  }
};

template <class T> struct WeightedSum : Sum<T> {
  void add(T value, T weight) {
    this->total.add(std::conditional_t<std::is_integral_v<T>, Int128, T>{value} * weight, 1);
  }
};

struct WeightedMean {
  using Cell = double;
  void add(double value, double weight) {
    products.add(value * weight, 1);
    weights.add(weight, 1);
  }
  std::optional<double> result() {
    return only_if(products.count > 0, products.divided_by(result_of(weights)));
  }

  CompensatedTotal products;
  CompensatedTotal weights;
};

struct IntegerProduct {
  using Cell = std::int64_t;
  void add(Cell value) {
    // Only a zero makes the magnitude smaller, so stopping once it is too large loses nothing.
    constexpr Int128 largest = Int128{1} << 63;
    if (value == 0 || (product >= -largest && product <= largest)) {
      product *= value;
    }
    has_value = true;
  }
  std::optional<Cell> result() { return only_if(has_value, checked_integer<Cell>(product)); }

  Int128 product = 1;
  bool has_value = false;
};

struct FloatingProduct {
  using Cell = double;
  void add(double value) { product = product.value_or(1) * value; }
  std::optional<double> result() { return product; }

  std::optional<double> product;
};

/// Of a sample. Distances from the first value make that of constants exactly 0.
template <class T> struct Spread {
  using Cell = T;
  void add(T value) {
    first = count++ == 0 ? value : first;
    const long double distance = static_cast<long double>(value) - first;
    sum += distance;
    squares += distance * distance;
  }
  std::optional<double> result() {
    const auto n = static_cast<long double>(count);
    const long double variance = std::max((squares - sum * sum / n) / (n - 1), 0.0L);
    return only_if(count > 0, static_cast<double>(takes_root ? std::sqrt(variance) : variance));
  }

  bool takes_root = false;
  std::int64_t count = 0;
  T first{};
  long double sum = 0;
  long double squares = 0;
};

/// NaN wins both ways.
template <class T, class Kept = T> struct Best {
  using Cell = T;
  void add(T value) {
    // NOLINTNEXTLINE(misc-redundant-expression): true of NaN
    if (!best || (greatest ? *best < value : value < *best) || value != value) {
      best = value;
    }
  }
  std::optional<Kept> result() { return best; }

  bool greatest = false;
  std::optional<Kept> best{};
};

struct Count {
  using Cell = std::monostate;
  void add(Cell /*value*/) { ++count; }
  std::optional<std::int64_t> result() { return count; }

  std::int64_t count = 0;
};

struct Median {
  using Cell = double;
  void add(double value) { values.push_back(value); }
  std::optional<double> result() {
    if (values.empty()) {
      return std::nullopt;
    }
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) {
      return std::nan("");
    }
    double* const middle = values.data() + values.size() / 2;
    std::nth_element(values.data(), middle, values.data() + values.size());
    return values.size() % 2 == 1
               ? *middle
               : std::midpoint(*std::max_element(values.data(), middle), *middle);
  }

  boost::container::small_vector<double, 8, HeapAllocator<double>> values;
};

} // namespace tickgraph::formula
