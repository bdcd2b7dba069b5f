#include "base/json_text.hpp"
#include "connectors/arrow_bridge.hpp"
#include "connectors/formats.hpp"

#include <arrow/io/interfaces.h>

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

class JsonSink final : public BatchSink {
public:
  JsonSink(std::shared_ptr<arrow::io::OutputStream> stream, const Schema& schema)
      : stream_(std::move(stream)) {
    for (const Field& field : schema) {
      keys_.push_back((keys_.empty() ? "{" : ",") + json_string(field.name) + ":");
    }
  }

  void write(const Batch& batch) override {
    const std::size_t rows = rows_to_spell_at_once(keys_.size());
    for (std::size_t first = 0; first < batch.size(); first += rows) {
      std::string text;
      for (const Row& row : batch.slice(first, rows).rows()) {
        for (std::size_t index = 0; index < row.size(); ++index) {
          text += keys_[index];
          append_value(row[index], text);
        }
        text += "}\n";
      }
      write_lines(*stream_, text);
    }
  }

  void close() override { check(stream_->Close(), ErrorKind::Output); }

private:
  std::shared_ptr<arrow::io::OutputStream> stream_;
  /// Each with the marks before and after it.
  std::vector<std::string> keys_;
};

} // namespace

std::unique_ptr<BatchSink> json_sink(const std::filesystem::path& file,
                                     const std::filesystem::path& name, const Schema& schema) {
  return std::make_unique<JsonSink>(open_output(file, name), schema);
}

} // namespace tickgraph
