#include "connectors/csv/layout.hpp"

#include "base/errors.hpp"
#include "connectors/csv/sample.hpp"
#include "connectors/formats.hpp"

#include <algorithm>

namespace tickgraph::csv {
namespace {

bool looks_like_value(std::string_view text) {
  const Shape shape = shape_of(text);
  // (1) and 65- head columns.
  const bool is_label =
      shape.has(DoubtfulMinus) && text.find_first_of(".,") == std::string_view::npos;
  return text.find_first_of("0123456789") != std::string_view::npos &&
         shape.family != Family::Text && !is_label;
}

void require_names(const Sample::Row& row, const CsvOptions& options) {
  for (const Cell& cell : row.cells) {
    if (cell.text.find('\0') != std::string_view::npos) {
      fail(ErrorKind::BadInput,
           "line {}: a name holds a NUL; if the text is not UTF-8, set the option 'encoding', for "
           "example to UTF-16LE",
           row.line);
    }
    if (!options.header && looks_like_value(cell.text)) {
      fail(ErrorKind::BadInput,
           "line {}: '{}' looks like a value and not a column's name; set the option 'header' to "
           "false if the file has no names and to true if these are the names, or set 'skip_rows' "
           "or 'delimiter'",
           row.line, cell.text);
    }
  }
}

} // namespace

Layout Layout::find(const TextFile& file, const CsvOptions& options) {
  Text text(file);
  text.skip_lines(options.skip_rows.value_or(0));
  text.extend();
  const Sample sample = best_sample(text, FileName(file.path).says_tabs(), options);
  if (sample.rows.empty()) {
    fail(ErrorKind::BadInput, "{}",
         text.window().find('"') != std::string_view::npos
             ? "the header has no names, or a quote in it is never closed"
         : options.skip_rows ? "the file has nothing below the lines of 'skip_rows'"
                             : "the file is empty");
  }
  const bool has_header = options.header.value_or(true);
  const Sample::Row& first =
      options.skip_rows || !has_header ? sample.rows.front() : sample.first_of_table();
  Layout layout{sample.delimiter, (has_header ? first.next_line : first.line) - 1, {}};
  if (first.text.starts_with("{\"") && !options.header) {
    fail(ErrorKind::BadInput, "line {}: this is JSON and not CSV; read it as JSON Lines",
         first.line);
  }
  Quotes(first.text, {sample.delimiter, options.quoting}).refuse_stray(first.line);
  if (has_header) {
    require_names(first, options);
  }
  for (const Cell& cell : first.cells) {
    layout.names.emplace_back(has_header ? trim(cell.text) : "");
  }
  for (const Sample::Row& row : std::span(&first, sample.rows.data() + sample.rows.size())) {
    layout.quotes_words |= std::ranges::any_of(
        row.cells, [](const Cell& cell) { return cell.quoted && !needs_quotes(cell.text); });
  }
  return layout;
}

Text Layout::open_text(const TextFile& file) const {
  Text text(file);
  text.skip_lines(lines_above_data);
  return text;
}

RowReader Layout::open(const TextFile& file, const CsvOptions& options) const {
  return {open_text(file), dialect(options)};
}

} // namespace tickgraph::csv
