#pragma once

#include <tickgraph/batch.hpp>

#include <limits>

namespace tickgraph::testing {

/// A column of each scalar type, and with `vectors`, of vectors of each. The middle row is null.
inline Batch every_type(bool vectors) {
  const std::vector<std::pair<Value, Value>> samples = {
      {true, false},
      {std::int8_t{-128}, std::int8_t{127}},
      {std::int16_t{-32768}, std::int16_t{7}},
      {std::numeric_limits<std::int32_t>::min(), 7},
      {std::numeric_limits<std::int64_t>::min(), std::numeric_limits<std::int64_t>::max()},
      {0.1F, std::numeric_limits<float>::infinity()},
      {0.1 + 0.2, std::numeric_limits<double>::quiet_NaN()},
      {U'é', U','},
      {"", "naïve, \"quoted\"\n"},
      {Value::bytes(""), Value::bytes({"\xff\0", 2})},
      {Instant(Duration(-1)), parse_instant("2024-01-02T14:30:00.123456789Z")},
      {parse_date("1500-02-28"), parse_date("2024-02-29")},
      {parse_time_of_day("00:00"), parse_time_of_day("23:59:59.999999999")},
      {Duration(-1), std::chrono::hours(50)},
  };
  std::vector<Column> columns;
  for (const auto& [first, last] : samples) {
    const Type type = first.type();
    columns.push_back(Column::of("a_" + type.name(), type, {first, nullptr, last}));
    if (vectors) {
      const Value full = Value::vector(type, {first, nullptr, last});
      const Value nested = Value::vector(full.type(), {nullptr, full});
      columns.push_back(
          Column::of("v_" + type.name(), full.type(), {Value::vector(type, {}), nullptr, full}));
      columns.push_back(Column::of("w_" + type.name(), nested.type(), {nested, nullptr, nested}));
    }
  }
  return Batch(columns);
}

} // namespace tickgraph::testing
