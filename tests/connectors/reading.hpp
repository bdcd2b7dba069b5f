#pragma once

#include "tests/connectors/scratch.hpp"

#include <tickgraph/connectors.hpp>
#include <tickgraph/error.hpp>

namespace tickgraph::testing {

inline const std::filesystem::path shared_data = "../shared/data";

inline doctest::skip needs_shared_data() { return {!std::filesystem::exists(shared_data)}; }

inline std::vector<Row> rows_of(BatchSource& source) {
  std::vector<Row> rows;
  while (const auto batch = source.next()) {
    const std::vector<Row> more = batch->rows();
    rows.insert(rows.end(), more.begin(), more.end());
  }
  return rows;
}

/// Such as "A long, B string | 1, <x> | 2, null".
inline std::string summary(BatchSource& source) {
  std::string text;
  for (const Field& field : source.schema()) {
    text += (text.empty() ? "" : ", ") + field.name + " " + field.type.name();
  }
  for (const Row& row : rows_of(source)) {
    for (const Value& value : row) {
      const bool is_text = value.type() == Type::String && !value.is_null();
      text += &value == row.data() ? " | " : ", ";
      text += is_text ? "<" + value.to_string() + ">" : value.to_string();
    }
  }
  return text;
}

} // namespace tickgraph::testing
