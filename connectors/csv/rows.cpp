#include "connectors/csv/rows.hpp"

#include "base/errors.hpp"
#include "connectors/arrow_bridge.hpp"

#include <arrow/csv/parser.h>

#include <algorithm>

// This drives Arrow's CSV parser itself, since the reader above it hides quotes and line numbers.

namespace tickgraph::csv {
namespace {

arrow::csv::ParseOptions parse_options(char delimiter) {
  arrow::csv::ParseOptions options;
  options.delimiter = delimiter;
  options.newlines_in_values = true;
  options.ignore_empty_lines = false; // They count as lines.
  return options;
}

/// A visitor for Arrow's parser, whose later versions pass more arguments.
auto append_to(std::vector<Cell>& cells) {
  return [&cells](const std::uint8_t* data, std::uint32_t size, bool quoted, auto...) {
    std::string_view text(reinterpret_cast<const char*>(data), size);
    if (!quoted) {
      text = trim(text);
      // The parser sees no quotes that follow a space.
      quoted = text.starts_with('"') && text.find('"', 1) == text.size() - 1;
      text = quoted ? text.substr(1, text.size() - 2) : text;
    }
    cells.push_back({text, quoted});
    return arrow::Status::OK();
  };
}

} // namespace

std::optional<LooseRow> LooseRow::parse(std::string_view text, char delimiter) {
  const auto make_parser = [&] {
    return std::make_shared<arrow::csv::BlockParser>(parse_options(delimiter), -1, -1, 1);
  };
  LooseRow row{.cells = {}, .parser = make_parser()};
  std::uint32_t bytes = 0;
  // The parser allocates as much as it is shown, and most rows are one line.
  if (!row.parser->Parse(first_line(text), &bytes).ok()) {
    row.parser = make_parser();
    if (!row.parser->Parse(text, &bytes).ok()) {
      return std::nullopt;
    }
  }
  row.bytes = bytes;
  check(row.parser->VisitLastRow(append_to(row.cells)));
  return row;
}

std::size_t LooseRow::filled() const {
  return std::ranges::count_if(cells, [](const Cell& cell) { return !cell.text.empty(); });
}

RowReader::RowReader(Text text, char delimiter, std::size_t width, bool quotes_words,
                     std::optional<bool> skip_totals)
    : text_(std::move(text)), delimiter_(delimiter), quotes_words_(quotes_words),
      skip_totals_(skip_totals), columns_(width) {}

bool RowReader::next_block() {
  std::size_t bytes = 0;
  while (text_.window().empty() || (bytes = parse()) == 0) {
    if (!text_.extend()) {
      require_sound_end();
      return false;
    }
  }
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    columns_[index].clear();
    check(parser_->VisitColumn(static_cast<std::int32_t>(index), append_to(columns_[index])));
  }
  number_rows();
  text_.consume(bytes);
  return true;
}

std::size_t RowReader::parse() {
  misfits_.clear();
  arrow::csv::ParseOptions options = parse_options(delimiter_);
  options.invalid_row_handler = [this](const arrow::csv::InvalidRow& row) {
    const bool is_blank = std::ranges::all_of(
        row.text, [&](char letter) { return letter == delimiter_ || trim({&letter, 1}).empty(); });
    misfits_.push_back({static_cast<std::size_t>(row.number), is_blank ? 0 : row.actual_columns});
    return arrow::csv::InvalidRowResult::Skip;
  };
  parser_ = std::make_shared<arrow::csv::BlockParser>(
      options, static_cast<std::int32_t>(columns_.size()), /*first_row=*/0);
  std::uint32_t bytes = 0;
  check(parser_->Parse(text_.window(), &bytes));
  return bytes;
}

void RowReader::number_rows() {
  lines_.clear();
  std::int64_t line = text_.line();
  auto misfit = misfits_.begin();
  const std::size_t positions = columns_[0].size() + misfits_.size();
  for (std::size_t position = 0, row = 0; position < positions; ++position, ++line) {
    if (misfit != misfits_.end() && misfit->position == position) {
      if (misfit->width > 0) {
        fail(ErrorKind::BadInput,
             "line {}: the row has {} {} but the first has {}; mend the row, or if the header or "
             "the delimiter '{}' is wrong, set the option 'skip_rows' or 'delimiter'",
             line, misfit->width, misfit->width == 1 ? "cell" : "cells", columns_.size(),
             delimiter_);
      }
      ++misfit;
      continue;
    }
    const std::int64_t row_line = line;
    bool is_blank = true;
    for (std::vector<Cell>& column : columns_) {
      const Cell cell = column[row];
      column[lines_.size()] = cell;
      is_blank = is_blank && cell.is_blank();
      line += cell.quoted ? count_lines(cell.text) : 0;
    }
    if (!is_blank && admit(columns_[0][row], row_line)) {
      lines_.push_back(row_line);
    }
    ++row;
  }
  for (std::vector<Cell>& column : columns_) {
    column.resize(lines_.size());
  }
}

bool RowReader::admit(const Cell& first, std::int64_t line) {
  // Quotes that were given to this word alone mark it as data.
  const bool is_marked = first.quoted && !quotes_words_;
  const bool is_total = columns_.size() > 1 && is_total_word(first.text) && !is_marked;
  total_rows_ += is_total ? 1 : 0;
  total_line_ = is_total ? line : 0;
  return !is_total || skip_totals_ != true;
}

void RowReader::require_sound_end() const {
  if (!text_.window().empty() && !text_.is_growing()) {
    fail(ErrorKind::BadInput, "line {}: a quote is opened and never closed", text_.line());
  }
  if (total_line_ > 0 && total_rows_ == 1 && !skip_totals_) {
    fail(ErrorKind::BadInput,
         "line {}: the last row looks like totals; set the option 'skip_totals' to true to leave "
         "it out, or to false if it is data",
         total_line_);
  }
}

} // namespace tickgraph::csv
