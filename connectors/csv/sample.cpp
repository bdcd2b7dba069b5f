#include "connectors/csv/sample.hpp"

#include "base/errors.hpp"

#include <algorithm>
#include <map>

namespace tickgraph::csv {
namespace {

constexpr std::size_t sample_rows = 100;

bool is_value(std::string_view text) { return shape_of(text).family != Family::Text; }

std::vector<const Sample::Row*> usual_rows(const Sample& sample) {
  std::vector<const Sample::Row*> usual;
  for (const Sample::Row& row : sample.rows) {
    if (row.cells.size() == sample.width) {
      usual.push_back(&row);
    }
  }
  return usual;
}

/// Whether its data hold another delimiter only in quotes and in values such as 1,5.
bool accounts_for(const Sample& sample, char other, bool has_header) {
  const auto is_odd = [&](const Cell& cell) {
    return !cell.quoted && cell.text.find(other) != std::string_view::npos && !is_value(cell.text);
  };
  const auto rows = usual_rows(sample);
  return std::none_of(
      rows.begin() + (has_header && rows.size() > 1 ? 1 : 0), rows.end(),
      [&](const Sample::Row* row) { return std::ranges::any_of(row->cells, is_odd); });
}

[[noreturn]] void refuse_both(char first, char second) {
  fail(ErrorKind::BadInput,
       "both '{}' and '{}' split the rows; name the one between cells in the option 'delimiter'",
       first, second);
}

/// Of two that fit as many lines, where `first` has the preferred delimiter.
bool wins_tie(const Sample& second, const Sample& first, bool has_header) {
  if (first.has_stray_quote != second.has_stray_quote) {
    return first.has_stray_quote;
  }
  const bool first_fits = accounts_for(first, second.delimiter, has_header);
  const bool second_fits = accounts_for(second, first.delimiter, has_header);
  // Cells hardly ever hold a tab.
  if (!first_fits && !second_fits && first.delimiter != '\t') {
    refuse_both(first.delimiter, second.delimiter);
  }
  return second_fits && (!first_fits || second.width > first.width);
}

/// Whether each line of the table, taken whole, is a number such as 1,5.
bool has_number_lines(const Sample& sample) {
  return std::ranges::all_of(usual_rows(sample), [](const Sample::Row* row) {
    return shape_of(trim(row->text.substr(0, row->text.find_first_of("\r\n")))).family ==
           Family::Number;
  });
}

/// Whether nothing sets its first row apart as names, and its lines could be lists or prose.
bool has_text_lines(const Sample& sample) {
  const auto rows = usual_rows(sample);
  for (std::size_t column = 0; column < sample.width; ++column) {
    const auto shows_cells = [&](const Sample::Row* row) {
      const Cell& cell = row->cells[column];
      return cell.quoted || cell.text.empty() || is_value(cell.text);
    };
    if (std::all_of(rows.begin() + 1, rows.end(), shows_cells)) {
      return false;
    }
  }
  // Lists seldom agree on three or more items, but titles are seldom one word.
  return sample.width == 2 || rows[0]->text.find(", ") != std::string_view::npos ||
         sample.rows[0].text.find(' ') == std::string_view::npos;
}

/// Whether lone cells stand right above the table, where they may begin one column that holds the
/// delimiter.
bool has_doubtful_title(const Sample& sample) {
  const auto above = std::span(sample.rows.data(), &sample.first_of_table());
  return !above.empty() && std::ranges::all_of(above, [](const Sample::Row& row) {
    return row.cells.size() == 1 && (&row + 1)->line == row.next_line;
  });
}

} // namespace

Sample::Sample(std::string_view text, std::int64_t line, Syntax syntax)
    : delimiter(syntax.delimiter) {
  std::map<std::size_t, std::size_t> rows_by_width;
  while (rows.size() < sample_rows && !text.empty()) {
    const auto row = LooseRow::parse(text, syntax);
    if (!row) {
      break;
    }
    const std::string_view own = text.substr(0, row->bytes);
    const std::int64_t next_line = line + count_lines(own);
    if (row->filled() > 0) {
      rows.push_back({*row, own, line, next_line});
      ++rows_by_width[row->cells.size()];
      has_stray_quote |= Quotes(own, syntax).has_stray();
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
  for (const Row* row : usual_rows(*this)) {
    agreeing_lines += width > 1 ? row->next_line - row->line : 0;
  }
}

const Sample::Row& Sample::first_of_table() const {
  std::size_t used = 1;
  for (const Row* row : usual_rows(*this)) {
    used = std::max(used, row->filled());
  }
  return *std::ranges::find_if(
      rows, [&](const Row& row) { return 2 * row.filled() > used || row.cells[0].text.empty(); });
}

Sample best_sample(const Text& text, bool is_tsv, const CsvOptions& options) {
  const auto split_by = [&](char delimiter) {
    return Sample(text.window(), text.line(), {delimiter, options.quoting});
  };
  if (options.delimiter) {
    return split_by(*options.delimiter);
  }
  const bool has_header = options.header.value_or(true);
  const auto is_split = [](const Sample::Row& row) { return row.cells.size() > 1; };
  std::optional<Sample> best;
  std::optional<char> in_every_row;
  for (const char tried : delimiters) {
    Sample sample = split_by(tried);
    in_every_row = std::ranges::all_of(sample.rows, is_split) ? tried : in_every_row;
    // Under a name that says tabs, one cell above rows with commas is a header and no title.
    if (sample.width == 1 || (is_tsv && tried != '\t' && !is_split(sample.rows[0]))) {
      continue;
    }
    if (!best || sample.agreeing_lines > best->agreeing_lines ||
        (sample.agreeing_lines == best->agreeing_lines && wins_tie(sample, *best, has_header))) {
      best = std::move(sample);
    }
  }
  if (!best) {
    return split_by(is_tsv ? '\t' : ',');
  }
  if (in_every_row && !is_split(best->rows[0])) {
    refuse_both(*in_every_row, best->delimiter);
  }
  if (has_header && !options.skip_rows && has_doubtful_title(*best)) {
    if (options.decimal == ',' && has_number_lines(*best)) {
      return split_by('\t');
    }
    if (has_number_lines(*best) || has_text_lines(*best)) {
      fail(ErrorKind::BadInput,
           "line {} may be a title, or the name of one column; set the option 'delimiter' to '{}' "
           "for a title, or else to a character that the file lacks",
           best->rows[0].line, best->delimiter);
    }
  }
  return *std::move(best);
}

} // namespace tickgraph::csv
