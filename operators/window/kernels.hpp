#pragma once

#include "operators/window/kernel.hpp"

// `input` is the type in which a kernel gets its values: long, double or a coded type.

namespace tickgraph::window {

enum class Statistic : std::uint8_t {
  Sum,
  Product,
  Least,
  Greatest,
  Count,
  Latest, ///< Cumulative only.
  // Rolling only.
  Average,
  Deviation,
  WeightedAverage, ///< Of a second input of weights.
};

KernelPtr make_cumulative(Statistic statistic, Type input);
KernelPtr make_rolling(Statistic statistic, Type input);

/// Each window's values, as a vector of `element`.
KernelPtr make_rolling_group(Type element);

/// What a difference is where the row before has no value.
enum class FirstDifference : std::uint8_t { Null, Value, Zero };

/// For a window of two rows. An integer result must fit `result`.
KernelPtr make_difference(Type result, FirstDifference first);

struct Decay {
  enum class Kind : std::uint8_t { Average, Sum, Least, Greatest, Deviation };
  enum class OnBadData : std::uint8_t { Skip, Reset, Throw, Poison };

  Kind kind;
  /// In rows, or in the units of `time`, which is then a second input.
  double length;
  std::optional<TimeColumn> time;
  OnBadData on_null;
  OnBadData on_nan;
  /// The name of the column of values, for errors.
  std::string column;
  /// Whether a row at the time of the last one is left out.
  bool skips_ties;
};

KernelPtr make_exponential(Decay decay);

} // namespace tickgraph::window
