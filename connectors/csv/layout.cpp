#include "connectors/csv/layout.hpp"

#include "base/errors.hpp"

#include <algorithm>
#include <map>

namespace tickgraph::csv {
namespace {

constexpr std::size_t sample_rows = 100;

/// The first rows that are not blank, as one delimiter splits them.
struct Sample {
  struct Row : LooseRow {
    std::int64_t line;
    std::int64_t next_line;
  };

  Sample(std::string_view text, std::int64_t line, char tried) : delimiter(tried) {
    std::map<std::size_t, std::size_t> rows_by_width;
    while (rows.size() < sample_rows && !text.empty()) {
      const auto row = LooseRow::parse(text, delimiter);
      if (!row) {
        break;
      }
      const std::int64_t next_line = line + count_lines(text.substr(0, row->bytes));
      if (row->filled() > 0) {
        rows.push_back({*row, line, next_line});
        ++rows_by_width[row->cells.size()];
      }
      line = next_line;
      text.remove_prefix(row->bytes);
    }
    for (const auto& [cells, count] : rows_by_width) {
      if (cells > 1 && count >= agreeing) {
        width = cells;
        agreeing = count;
      }
    }
    // A few cells of a single column may happen to hold the delimiter.
    const auto first = std::ranges::find(rows, width, [](auto& row) { return row.cells.size(); });
    if (2 * agreeing <= static_cast<std::size_t>(rows.end() - first) ||
        (agreeing == 1 && first != rows.begin())) {
      width = 1;
      agreeing = 0;
    }
  }

  /// Titles and notes begin in the first column and fill at most half of the table's columns.
  [[nodiscard]] const Row& first_of_table() const {
    std::size_t used = 1;
    for (const Row& row : rows) {
      used = std::max(used, row.cells.size() == width ? row.filled() : 0);
    }
    return *std::ranges::find_if(
        rows, [&](const Row& row) { return 2 * row.filled() > used || row.cells[0].text.empty(); });
  }

  char delimiter;
  std::vector<Row> rows;
  /// The usual number of cells, and how many rows have it.
  std::size_t width = 1;
  std::size_t agreeing = 0;
};

Sample best_sample(const Text& text, std::optional<char> delimiter) {
  Sample best(text.window(), text.line(), delimiter.value_or(','));
  for (const char tried : delimiter ? "" : delimiters) {
    Sample sample(text.window(), text.line(), tried);
    if (sample.agreeing > best.agreeing ||
        (sample.agreeing == best.agreeing && sample.width > best.width)) {
      best = std::move(sample);
    }
  }
  return best;
}

bool looks_like_value(std::string_view text) {
  const Shape shape = shape_of(text);
  // (1) and 65- head columns.
  const bool is_label =
      (shape.clues >> DoubtfulMinus & 1) != 0 && text.find_first_of(".,") == std::string_view::npos;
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

Layout Layout::find(const std::filesystem::path& path, const CsvOptions& options) {
  Text text(path, options.encoding);
  text.skip_lines(options.skip_rows.value_or(0));
  text.extend();
  const Sample sample = best_sample(text, options.delimiter);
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

Text Layout::open_text(const std::filesystem::path& path, const CsvOptions& options) const {
  Text text(path, options.encoding);
  text.skip_lines(lines_above_data);
  return text;
}

RowReader Layout::open(const std::filesystem::path& path, const CsvOptions& options) const {
  return {open_text(path, options), dialect(options)};
}

} // namespace tickgraph::csv
