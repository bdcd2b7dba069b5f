#include "base/json_text.hpp"
#include "connectors/formats.hpp"
#include "connectors/line_sink.hpp"

#include <cmath>

namespace tickgraph {
namespace {

/// JSON's numbers are finite. The others become strings, since null would lose them.
std::string floating_text(const Value& value) {
  const double number = value.as_double();
  if (!std::isfinite(number)) {
    return std::isnan(number) ? R"("NaN")" : number > 0 ? R"("Infinity")" : R"("-Infinity")";
  }
  const std::string text = value.to_string();
  return text.find_first_of(".eE") == std::string::npos ? text + ".0" : text;
}

void append_value(const Value& value, std::string& out) {
  const Type type = value.type();
  if (value.is_null() || type == Type::Bool || type.is_integer()) {
    out += value.to_string();
  } else if (type.is_vector()) {
    out += '[';
    for (const Value& item : value.as_vector()) {
      out += &item == value.as_vector().data() ? "" : ",";
      append_value(item, out);
    }
    out += ']';
  } else {
    out += type.is_floating() ? floating_text(value) : json_string(value.to_string());
  }
}

} // namespace

std::unique_ptr<BatchSink> json_sink(const std::filesystem::path& file,
                                     const std::filesystem::path& name, const Schema& schema) {
  std::vector<std::string> keys;
  keys.reserve(schema.size());
  for (const Field& field : schema) {
    keys.push_back((keys.empty() ? "{" : ",") + json_string(field.name) + ":");
  }
  return std::make_unique<LineSink>(file, name, [keys](const Row& row, std::string& out) {
    for (std::size_t index = 0; index < row.size(); ++index) {
      out += keys[index];
      append_value(row[index], out);
    }
    out += "}\n";
  });
}

} // namespace tickgraph
