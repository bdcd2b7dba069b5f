#pragma once

#include "connectors/csv/quotes.hpp"
#include "connectors/csv/spellings.hpp"
#include "connectors/csv/text.hpp"

#include <span>
#include <vector>

namespace arrow::csv {
class BlockParser;
}

namespace tickgraph::csv {

/// One row, of any width, that owns its text.
struct LooseRow {
  /// The first row of `text`, if all of it is there.
  static std::optional<LooseRow> parse(std::string_view text, Syntax syntax);

  [[nodiscard]] std::size_t filled() const;

  std::vector<Cell> cells;
  /// With the line end.
  std::size_t bytes = 0;
  std::shared_ptr<arrow::csv::BlockParser> parser;
};

/// How a file writes its rows.
struct Dialect : Syntax {
  std::size_t width;
  /// As in `Layout`.
  bool quotes_words;
  std::optional<bool> skip_totals;
};

/// What some rows show of those that begin with "Total".
struct Totals {
  void add(const Totals& later);
  /// Throws if the only one is the last row, and no option says what it is.
  void require_settled(const Dialect& dialect) const;

  std::size_t count = 0;
  /// Of the last row if it is one, and otherwise 0. Nothing before the first row.
  std::optional<std::int64_t> last_line;
};

/// The whole rows at the start of a text, without the blank ones. It owns their cells.
class RowBlock {
public:
  /// The text begins on `line`. Throws for a row of another width.
  RowBlock(std::string_view text, std::int64_t line, const Dialect& dialect);

  /// Of the text that it took.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// The line on which each row begins.
  [[nodiscard]] std::span<const std::int64_t> lines() const { return lines_; }
  [[nodiscard]] const Totals& totals() const { return totals_; }
  /// Valid until the next call.
  [[nodiscard]] std::span<const Cell> column(std::size_t index);

private:
  /// A row of another width.
  struct Misfit {
    /// The rows and misfits before it in the block.
    std::size_t position;
    /// 0 if it is blank.
    std::int32_t width;
  };

  /// Of every parsed row.
  std::span<Cell> all_cells(std::size_t column);
  void number_rows(std::int64_t line, bool has_long_rows, const Dialect& dialect);
  void drop_rows(const Dialect& dialect);

  std::shared_ptr<arrow::csv::BlockParser> parser_;
  std::size_t bytes_ = 0;
  std::vector<Misfit> misfits_;
  std::vector<std::int64_t> lines_;
  /// Among the parsed rows.
  std::vector<std::uint32_t> kept_;
  Totals totals_;
  std::vector<Cell> cells_;
  /// The column of which `cells_` has all cells.
  std::optional<std::size_t> visited_;
};

/// Goes through rows a block at a time.
class RowReader {
public:
  RowReader(Text text, const Dialect& dialect) : text_(std::move(text)), dialect_(dialect) {}

  /// Returns false at the end of the file. Throws for a row of another width.
  bool next_block();

  [[nodiscard]] std::span<const Cell> column(std::size_t index) { return block_->column(index); }
  [[nodiscard]] std::span<const std::int64_t> lines() const { return block_->lines(); }
  /// To feed it.
  [[nodiscard]] Text& text() { return text_; }

private:
  Text text_;
  Dialect dialect_;
  Totals totals_;
  std::unique_ptr<RowBlock> block_;
};

/// Takes whole rows of at least about `bytes` from the text, without parsing their cells. Empty at
/// the end of the file.
std::string take_rows(Text& text, const Syntax& syntax, std::size_t bytes);

} // namespace tickgraph::csv
