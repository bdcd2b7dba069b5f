#include "connectors/csv/layout.hpp"

#include "base/errors.hpp"
#include "connectors/formats.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace tickgraph::csv {
namespace {

constexpr std::size_t sample_rows = 100;

/// The first rows that are not blank, as one delimiter splits them.
struct Sample {
  struct Row : LooseRow {
    std::string_view text;
    std::int64_t line;
    std::int64_t next_line;
  };

  Sample(std::string_view text, std::int64_t line, Syntax syntax) : delimiter(syntax.delimiter) {
    std::map<std::size_t, std::size_t> rows_by_width;
    while (rows.size() < sample_rows && !text.empty()) {
      const auto row = LooseRow::parse(text, syntax);
      if (!row) {
        break;
      }
      const std::int64_t next_line = line + count_lines(text.substr(0, row->bytes));
      if (row->filled() > 0) {
        rows.push_back({*row, text.substr(0, row->bytes), line, next_line});
        ++rows_by_width[row->cells.size()];
      }
      line = next_line;
      text.remove_prefix(row->bytes);
    }
    std::size_t agreeing = 0;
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
    }
    for (const Row& row : rows) {
      agreeing_lines += width > 1 && row.cells.size() == width ? row.next_line - row.line : 0;
    }
  }

  /// Whether it holds another delimiter, below its first row, only in quotes and in values.
  [[nodiscard]] bool accounts_for(char other) const {
    const auto is_odd = [&](const Cell& cell) {
      return !cell.quoted && cell.text.find(other) != std::string_view::npos &&
             shape_of(cell.text).family == Family::Text;
    };
    return std::ranges::none_of(
        rows | std::views::filter([&](const Row& row) { return row.cells.size() == width; }) |
            std::views::drop(1),
        [&](const Row& row) { return std::ranges::any_of(row.cells, is_odd); });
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
  /// The usual number of cells.
  std::size_t width = 1;
  /// Of the rows that have it. A wrong delimiter splits a cell of several lines into more rows.
  std::int64_t agreeing_lines = 0;
};

/// Of two that fit as many lines, where `first` has the preferred delimiter.
bool wins_tie(const Sample& second, const Sample& first) {
  const bool first_fits = first.accounts_for(second.delimiter) || first.delimiter == '\t';
  const bool second_fits = second.accounts_for(first.delimiter);
  if (!first_fits && !second_fits) {
    fail(ErrorKind::BadInput,
         "both '{}' and '{}' split the rows evenly; name the one between cells in the option "
         "'delimiter'",
         first.delimiter, second.delimiter);
  }
  return second_fits && (!first_fits || second.width > first.width);
}

/// One cell right above the other rows may be no title, but the name of a column that holds commas.
bool is_one_column(const Sample& sample) {
  if (sample.width == 1 || sample.rows[0].cells.size() > 1 ||
      sample.rows[1].line > sample.rows[0].next_line) {
    return false;
  }
  const auto below = std::span(sample.rows).subspan(1);
  const auto is_number = [](const Sample::Row& row) {
    return shape_of(trim(row.text.substr(0, row.text.find_first_of("\r\n")))).family ==
           Family::Number;
  };
  const auto is_prose = [](const Sample::Row& row) {
    return row.text.find(", ") != std::string_view::npos &&
           std::ranges::all_of(row.cells, [](const Cell& cell) {
             return !cell.quoted && shape_of(cell.text).family == Family::Text;
           });
  };
  if (sample.delimiter == ',' && std::ranges::all_of(below, is_prose)) {
    fail(
        ErrorKind::BadInput,
        R"(line {} may be a title, or the name of one column; set the option 'delimiter' to "," for a title, or else to a character that the file lacks)",
        sample.rows[0].line);
  }
  return std::ranges::all_of(below, is_number);
}

Sample best_sample(const Text& text, bool is_tsv, const CsvOptions& options) {
  const auto split_by = [&](char delimiter) {
    return Sample(text.window(), text.line(), {delimiter, options.quoting});
  };
  Sample best = split_by(options.delimiter.value_or(is_tsv ? '\t' : ','));
  std::int64_t most_lines = 0;
  for (const char tried : options.delimiter ? "" : delimiters) {
    Sample sample = split_by(tried);
    // Under a name that says tabs, one cell above rows with commas is a header and no title.
    if (sample.width == 1 || (is_tsv && tried != '\t' && sample.rows[0].cells.size() == 1)) {
      continue;
    }
    if (sample.agreeing_lines > most_lines ||
        (sample.agreeing_lines == most_lines && wins_tie(sample, best))) {
      most_lines = sample.agreeing_lines;
      best = std::move(sample);
    }
  }
  if (!options.delimiter && options.header != false && is_one_column(best)) {
    return split_by('\t');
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

Layout Layout::find(const TextFile& file, const CsvOptions& options) {
  Text text(file);
  text.skip_lines(options.skip_rows.value_or(0));
  text.extend();
  const Sample sample = best_sample(text, FileName(file.path).extension == ".tsv", options);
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
  if (options.quoting) {
    check_quotes(first.text, first.line, sample.delimiter);
  }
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
