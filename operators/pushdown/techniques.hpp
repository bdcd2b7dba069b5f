#pragma once

#include "operators/pushdown/condition.hpp"
#include "operators/pushdown/zones.hpp"

#include <tickgraph/settings.hpp>

namespace tickgraph {

/// The rows that are known to pass a condition, and those that are known not to.
struct Verdicts {
  RowSet yes;
  RowSet no;
};

/// A condition on one column, and the rows that it is still to be tried on.
struct Trial {
  const Condition& condition;
  const ColumnSource& column;
  const RowSet& rows;
  const Settings& settings;
};

/// A way to decide a condition for rows without testing each.
struct Technique {
  /// As the trace and `tickgraph check` call it.
  std::string_view name;
  bool (*is_on)(const Settings&);
  /// Both are null for the data index, which takes a whole filter.
  bool (*suits)(const Condition&, const Zone&);
  /// May also give verdicts on keys of the zone that are not among the trial's rows.
  Verdicts (*decide)(const Trial&, const Zone&);
  /// Whether it reads the file, which makes it worth other threads.
  bool reads = false;
};

/// The cheapest first.
std::span<const Technique> techniques();

} // namespace tickgraph
