#pragma once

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
  static std::optional<LooseRow> parse(std::string_view text, char delimiter);

  [[nodiscard]] std::size_t filled() const;

  std::vector<Cell> cells;
  /// With the line end.
  std::size_t bytes = 0;
  std::shared_ptr<arrow::csv::BlockParser> parser;
};

/// Goes through rows of `width` cells a block at a time, leaving out the blank ones.
class RowReader {
public:
  RowReader(Text text, char delimiter, std::size_t width, bool quotes_words,
            std::optional<bool> skip_totals);

  /// Returns false at the end of the file. Throws for a row of another width.
  bool next_block();

  [[nodiscard]] std::size_t size() const { return lines_.size(); }
  [[nodiscard]] std::span<const Cell> column(std::size_t index) const { return columns_[index]; }
  /// The line on which a row of this block begins.
  [[nodiscard]] std::int64_t line(std::size_t row) const { return lines_[row]; }
  [[nodiscard]] std::span<const std::int64_t> lines() const { return lines_; }
  /// To feed it.
  [[nodiscard]] Text& text() { return text_; }

private:
  /// A row of another width.
  struct Misfit {
    /// The rows and misfits before it in the block.
    std::size_t position;
    /// 0 if it is blank.
    std::int32_t width;
  };

  /// Returns the bytes of the whole rows that the window has.
  std::size_t parse();
  void number_rows();
  /// Whether to keep a row that is not blank.
  bool admit(const Cell& first, std::int64_t line);
  void require_sound_end() const;

  Text text_;
  char delimiter_;
  bool quotes_words_;
  std::optional<bool> skip_totals_;
  std::size_t total_rows_ = 0;
  /// Of the latest row if it begins with "Total", and otherwise 0.
  std::int64_t total_line_ = 0;
  std::shared_ptr<arrow::csv::BlockParser> parser_;
  std::vector<std::vector<Cell>> columns_;
  std::vector<Misfit> misfits_;
  std::vector<std::int64_t> lines_;
};

} // namespace tickgraph::csv
