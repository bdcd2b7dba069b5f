#include "connectors/csv/spellings.hpp"
#include "connectors/formats.hpp"
#include "connectors/line_sink.hpp"

// Arrow's writer quotes all text, so that a reader could not tell the text 12 from the number.

namespace tickgraph {
namespace {

void append_text(std::string text, const WriteOptions& options, std::string& out) {
  if (!options.bare_text && csv::needs_apostrophe(text)) {
    text.insert(0, "'");
  }
  if (!csv::needs_quotes(text)) {
    out += text;
    return;
  }
  out += '"';
  for (const char letter : text) {
    out.append(letter == '"' ? 2 : 1, letter);
  }
  out += '"';
}

void append_row(const Row& row, char delimiter, const WriteOptions& options, std::string& out) {
  const std::size_t start = out.size();
  for (const Value& value : row) {
    if (!value.is_null() && (value.type() == Type::String || value.type() == Type::Char)) {
      append_text(value.to_string(), options, out);
    } else if (!value.is_null()) {
      out += value.to_string();
    }
    out += delimiter;
  }
  out.back() = '\n';
  if (out.size() - start == row.size()) {
    out.insert(start, "NULL"); // Readers skip a blank row.
  }
}

} // namespace

std::unique_ptr<BatchSink> csv_sink(const std::filesystem::path& file,
                                    const std::filesystem::path& name, const Schema& schema,
                                    const WriteOptions& options) {
  const char delimiter = FileName(name).extension == ".tsv" ? '\t' : ',';
  auto sink = std::make_unique<LineSink>(file, name, [=](const Row& row, std::string& out) {
    append_row(row, delimiter, options, out);
  });
  const std::vector<std::string> names = schema.names();
  sink->write_rows({Row(names.begin(), names.end())});
  return sink;
}

} // namespace tickgraph
