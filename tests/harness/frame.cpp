#include "tests/harness/frame.hpp"

#include <algorithm>
#include <cmath>

namespace tickgraph::harness {
namespace {

std::weak_ordering order_of_doubles(double left, double right) {
  if (std::isnan(left) || std::isnan(right)) {
    return std::isnan(left) <=> std::isnan(right);
  }
  return (left > right) <=> (left < right);
}

std::weak_ordering order_of_lists(const Row& left, const Row& right) {
  return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(),
                                                right.end(), order);
}

bool matches(const Value& actual, const Value& expected, Slack slack) {
  if (!actual.type().is_floating() || actual.is_null() || expected.is_null()) {
    return std::is_eq(order(actual, expected));
  }
  const double found = actual.as_double();
  const double wanted = expected.as_double();
  if (std::is_eq(order_of_doubles(found, wanted))) {
    return slack || found != 0 || std::signbit(found) == std::signbit(wanted);
  }
  return slack && (std::isinf(*slack) || std::abs(found - wanted) <= *slack);
}

std::string describe(const Schema& schema) {
  std::vector<std::string> fields;
  for (const Field& field : schema) {
    fields.push_back(field.name + ": " + field.type.name());
  }
  return joined(fields);
}

} // namespace

Frame read(const Rows& rows) {
  Frame frame{.schema = rows.schema(), .keys = rows.keys()};
  require(frame.keys.size() == rows.size(), "{} keys for {} rows", frame.keys.size(), rows.size());
  require(std::ranges::adjacent_find(frame.keys, std::greater_equal{}) == frame.keys.end() &&
              (rows.empty() || frame.keys[0] >= 0),
          "row keys are negative or out of order");
  frame.rows.resize(rows.size());
  for (Row& row : frame.rows) {
    row.reserve(frame.schema.size());
  }
  const Batch batch = rows.batch();
  require(batch.schema() == frame.schema, "a batch lacks its table's schema");
  for (const Column& column : batch.columns()) {
    require(column.size() == rows.size(), "column {} has {} of {} rows", column.name(),
            column.size(), rows.size());
    auto row = frame.rows.begin();
    for (const Chunk& chunk : column.chunks()) {
      for (std::size_t index = 0; index < chunk.size(); ++index) {
        (row++)->push_back(chunk.value(index));
      }
    }
  }
  return frame;
}

std::weak_ordering order(const Value& left, const Value& right) {
  if (left.is_null() || right.is_null()) {
    return right.is_null() <=> left.is_null();
  }
  if (left.type().is_vector()) {
    return order_of_lists(left.as_vector(), right.as_vector());
  }
  if (left.type().is_coded()) {
    // Unsigned bytes, which for UTF-8 is the order of code points.
    return left.as_string() <=> right.as_string();
  }
  if (left.type().is_floating()) {
    return order_of_doubles(left.as_double(), right.as_double());
  }
  return left.as_long() <=> right.as_long();
}

bool RowLess::operator()(const Row& left, const Row& right) const {
  return std::is_lt(order_of_lists(left, right));
}

void require_equal(std::string_view what, RowKey key, const Field& field, const Value& actual,
                   const Value& expected, Slack slack) {
  if (!matches(actual, expected, slack)) {
    throw Fault(fmt::format("{}: {} at key {} is '{}', not '{}'", what, field.name, key,
                            actual.to_string(), expected.to_string()));
  }
}

void require_equal(std::string_view what, const Frame& actual, const Frame& expected) {
  if (actual.schema != expected.schema) {
    throw Fault(fmt::format("{}: the columns are ({}), not ({})", what, describe(actual.schema),
                            describe(expected.schema)));
  }
  require(actual.rows.size() == expected.rows.size(), "{}: {} rows, not {}", what,
          actual.rows.size(), expected.rows.size());
  for (std::size_t row = 0; row < actual.rows.size(); ++row) {
    if (!expected.keys.empty()) {
      require(actual.keys[row] == expected.keys[row], "{}: row {} has key {}, not {}", what, row,
              actual.keys[row], expected.keys[row]);
    }
    for (std::size_t column = 0; column < actual.schema.size(); ++column) {
      require_equal(what, actual.keys[row], actual.schema[column], actual.rows[row][column],
                    expected.rows[row][column],
                    expected.slack.empty() ? Slack() : expected.slack[row][column]);
    }
  }
}

void require_as_recomputed(const Frame& actual, const Frame& expected) {
  require_equal("against the recomputation", actual, expected);
  require(actual.traits.blink == expected.traits.blink, "the blink mark is wrong");
  require(actual.traits.append_only || !expected.traits.append_only,
          "the append-only mark is lost");
}

std::vector<std::size_t> indexes_of(const Schema& schema, const std::vector<std::string>& names) {
  std::vector<std::size_t> indexes;
  indexes.reserve(names.size());
  for (const std::string& name : names) {
    indexes.push_back(schema.index_of(name));
  }
  return indexes;
}

Row pick(const Row& row, const std::vector<std::size_t>& columns) {
  Row picked;
  picked.reserve(columns.size());
  for (const std::size_t column : columns) {
    picked.push_back(row[column]);
  }
  return picked;
}

std::string joined(const std::vector<std::string>& texts) {
  std::string all;
  for (const std::string& text : texts) {
    all += all.empty() ? text : ", " + text;
  }
  return all;
}

} // namespace tickgraph::harness
