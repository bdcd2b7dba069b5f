#include "connectors/csv/rows.hpp"

#include "base/errors.hpp"
#include "connectors/arrow_bridge.hpp"

#include <arrow/buffer.h>
#include <arrow/csv/chunker.h>
#include <arrow/csv/parser.h>

#include <algorithm>
#include <limits>
#include <numeric>

// This drives Arrow's CSV parser itself, since the reader above it hides quotes and line numbers.

namespace tickgraph::csv {
namespace {

arrow::csv::ParseOptions parse_options(Syntax syntax) {
  arrow::csv::ParseOptions options;
  options.delimiter = syntax.delimiter;
  options.quoting = syntax.quoting;
  options.newlines_in_values = true;
  options.ignore_empty_lines = false; // They count as lines.
  return options;
}

/// A visitor for Arrow's parser, whose later versions pass more arguments.
auto write_to(Cell* next) {
  return [next](const std::uint8_t* data, std::uint32_t size, bool quoted, auto...) mutable {
    Cell& cell = *next++;
    cell.text = {reinterpret_cast<const char*>(data), size};
    cell.quoted = quoted;
    if (!quoted && size > 0 && (data[0] <= ' ' || data[size - 1] <= ' ')) {
      cell.text = trim(cell.text);
    }
    return arrow::Status::OK();
  };
}

bool has_quote(std::string_view text) { return text.find('"') != std::string_view::npos; }

/// Of the whole rows at the start of some whole lines.
std::size_t bytes_of_rows(std::string_view lines, Syntax syntax) {
  if (!syntax.quoting || !has_quote(lines)) {
    return lines.size();
  }
  std::shared_ptr<arrow::Buffer> whole;
  std::shared_ptr<arrow::Buffer> rest;
  check(arrow::csv::MakeChunker(parse_options(syntax))
            ->Process(std::make_shared<arrow::Buffer>(lines), &whole, &rest));
  return static_cast<std::size_t>(whole->size());
}

/// For a text that has no more whole rows.
void require_closed_quotes(const Text& text) {
  if (!text.window().empty() && !text.is_growing()) {
    refuse_open_quote(text.line());
  }
}

} // namespace

std::optional<LooseRow> LooseRow::parse(std::string_view text, Syntax syntax) {
  LooseRow row;
  const auto parse_first = [&](std::string_view lines) {
    const Quotes quotes(lines, syntax);
    row.parser = std::make_shared<arrow::csv::BlockParser>(parse_options(syntax), -1, -1, 1);
    std::uint32_t parsed = 0;
    const bool is_whole = row.parser->Parse(quotes.unpadded(), &parsed).ok();
    row.bytes = quotes.with_padding(parsed);
    return is_whole;
  };
  // The parser allocates as much as it is shown, and most rows are one line.
  if (!parse_first(first_line(text)) && !parse_first(text)) {
    return std::nullopt;
  }
  row.cells.resize(static_cast<std::size_t>(row.parser->num_cols()));
  check(row.parser->VisitLastRow(write_to(row.cells.data())));
  return row;
}

std::size_t LooseRow::filled() const {
  return std::ranges::count_if(cells, [](const Cell& cell) { return !cell.text.empty(); });
}

void Totals::add(const Totals& later) {
  count += later.count;
  last_line = later.last_line ? later.last_line : last_line;
}

void Totals::require_settled(const Dialect& dialect) const {
  if (const std::int64_t line = last_line.value_or(0);
      line > 0 && count == 1 && !dialect.skip_totals) {
    fail(ErrorKind::BadInput,
         "line {}: the last row looks like totals; set the option 'skip_totals' to true to leave "
         "it out, or to false if it is data",
         line);
  }
}

RowBlock::RowBlock(std::string_view text, std::int64_t line, const Dialect& dialect) {
  const Syntax syntax{dialect.delimiter, dialect.quoting && has_quote(text)};
  arrow::csv::ParseOptions options = parse_options(syntax);
  options.invalid_row_handler = [&](const arrow::csv::InvalidRow& row) {
    const bool is_blank = std::ranges::all_of(row.text, [&](char letter) {
      return letter == dialect.delimiter || trim({&letter, 1}).empty();
    });
    misfits_.push_back({static_cast<std::size_t>(row.number), is_blank ? 0 : row.actual_columns});
    return arrow::csv::InvalidRowResult::Skip;
  };
  parser_ = std::make_shared<arrow::csv::BlockParser>(
      options, static_cast<std::int32_t>(dialect.width), /*first_row=*/0,
      /*max_num_rows=*/std::numeric_limits<std::int32_t>::max());
  const Quotes quotes(text, syntax);
  quotes.refuse_stray(line);
  std::uint32_t parsed = 0;
  check(parser_->Parse(quotes.unpadded(), &parsed));
  bytes_ = quotes.with_padding(parsed);
  cells_.resize(static_cast<std::size_t>(parser_->num_rows()));
  number_rows(line,
              options.quoting && count_lines(text.substr(0, bytes_)) != parser_->total_num_rows(),
              dialect);
  drop_rows(dialect);
}

std::span<Cell> RowBlock::all_cells(std::size_t column) {
  if (std::exchange(visited_, column) != column) {
    check(parser_->VisitColumn(static_cast<std::int32_t>(column), write_to(cells_.data())));
  }
  return cells_;
}

std::span<const Cell> RowBlock::column(std::size_t index) {
  const std::span<Cell> cells = all_cells(index);
  if (kept_.size() < cells.size()) {
    std::ranges::transform(kept_, cells.begin(), [&](std::uint32_t row) { return cells[row]; });
    visited_.reset();
  }
  return cells.first(kept_.size());
}

void RowBlock::number_rows(std::int64_t line, bool has_long_rows, const Dialect& dialect) {
  // At first, how many lines each row has.
  lines_.assign(cells_.size(), 1);
  for (std::size_t column = 0; has_long_rows && column < dialect.width; ++column) {
    std::ranges::transform(all_cells(column), lines_, lines_.begin(),
                           [](const Cell& cell, std::int64_t lines) {
                             return lines + (cell.quoted ? count_lines(cell.text) : 0);
                           });
  }
  std::size_t row = 0;
  const auto number_up_to = [&](std::size_t end) {
    for (; row < end; ++row) {
      line += std::exchange(lines_[row], line);
    }
  };
  for (std::size_t index = 0; index < misfits_.size(); ++index, ++line) {
    const auto [position, width] = misfits_[index];
    number_up_to(position - index);
    if (width > 0) {
      fail(ErrorKind::BadInput,
           "line {}: the row has {} {} but the first has {}; mend the row, or if the header or "
           "the delimiter '{}' is wrong, set the option 'skip_rows' or 'delimiter'",
           line, width, width == 1 ? "cell" : "cells", dialect.width, dialect.delimiter);
    }
  }
  number_up_to(lines_.size());
}

void RowBlock::drop_rows(const Dialect& dialect) {
  std::vector<std::uint32_t> blank(lines_.size());
  std::iota(blank.begin(), blank.end(), 0);
  for (std::size_t column = 0; column < dialect.width && !blank.empty(); ++column) {
    std::erase_if(
        blank, [cells = all_cells(column)](std::uint32_t row) { return !cells[row].is_blank(); });
  }
  const std::span<const Cell> firsts = all_cells(0);
  kept_.resize(firsts.size());
  std::size_t size = 0;
  auto next_blank = blank.begin();
  for (std::uint32_t row = 0; row < firsts.size(); ++row) {
    if (next_blank != blank.end() && *next_blank == row) {
      ++next_blank;
      continue;
    }
    // Quotes that were given to this word alone mark it as data.
    const bool is_marked = firsts[row].quoted && !dialect.quotes_words;
    const bool is_total = dialect.width > 1 && is_total_word(firsts[row].text) && !is_marked;
    totals_.add({is_total ? 1U : 0U, is_total ? lines_[row] : 0});
    if (!is_total || dialect.skip_totals != true) {
      kept_[size] = row;
      lines_[size++] = lines_[row];
    }
  }
  kept_.resize(size);
  lines_.resize(size);
}

bool RowReader::next_block() {
  const auto parse = [&] {
    block_ = std::make_unique<RowBlock>(text_.window(), text_.line(), dialect_);
    return block_->bytes();
  };
  while (text_.window().empty() || parse() == 0) {
    if (!text_.extend()) {
      require_closed_quotes(text_);
      if (!text_.is_growing()) {
        totals_.require_settled(dialect_);
      }
      return false;
    }
  }
  totals_.add(block_->totals());
  text_.consume(block_->bytes());
  return true;
}

std::string take_rows(Text& text, const Syntax& syntax, std::size_t bytes) {
  while (text.window().size() < bytes / 2 && text.extend()) {
  }
  while ((bytes = bytes_of_rows(text.window(), syntax)) == 0) {
    if (!text.extend()) {
      require_closed_quotes(text);
      break;
    }
  }
  std::string rows(text.window().substr(0, bytes));
  text.consume(bytes);
  return rows;
}

} // namespace tickgraph::csv
