#include "operators/keys/describe_key.hpp"

#include "base/json_text.hpp"

namespace tickgraph {

std::string describe_key(const TableData& table, std::span<const std::size_t> columns, RowKey row) {
  std::string text;
  for (const std::size_t column : columns) {
    const Value value = table.columns[column]->read(Keys::range(row, 1), Version::Current).value(0);
    const bool is_text = value.type() == Type::String && !value.is_null();
    text += (text.empty() ? "" : ", ") + table.schema[column].name + " = " +
            (is_text ? json_string(value.as_string()) : value.to_string());
  }
  return text;
}

} // namespace tickgraph
