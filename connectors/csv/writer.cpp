#include "connectors/arrow_bridge.hpp"
#include "connectors/csv/spellings.hpp"
#include "connectors/formats.hpp"

#include <arrow/io/interfaces.h>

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

void stage_csv(const Batch& batch, StagedFile& file, const WriteOptions& options) {
  const std::filesystem::path& temporary = file.create();
  try {
    check_writable(batch.schema(), FileFormat::Csv);
    const char delimiter = FileName(file.path()).extension == ".tsv" ? '\t' : ',';
    const auto stream = open_output(temporary, file.path());
    const auto write = [&](const std::vector<Row>& rows) {
      std::string text;
      for (const Row& row : rows) {
        append_row(row, delimiter, options, text);
      }
      check(stream->Write(text), ErrorKind::Output);
    };
    const std::vector<std::string> names = batch.schema().names();
    write({Row(names.begin(), names.end())});
    for (std::size_t first = 0; first < batch.size(); first += block_rows) {
      write(batch.slice(first, block_rows).rows());
    }
    check(stream->Close(), ErrorKind::Output);
  } catch (...) {
    throw error_in(file.path(), ErrorKind::Output);
  }
}

} // namespace tickgraph
