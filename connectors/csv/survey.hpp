#pragma once

#include "connectors/csv/columns.hpp"

#include <array>

namespace tickgraph::csv {

/// What some cells of one column have shown.
struct Evidence {
  struct Example {
    std::int64_t line = 0;
    std::string text;
  };

  void add(const Cell& cell, std::int64_t line, const Nulls& nulls, bool quotes_words);
  /// Adds the first cells that it sees. Those that `usual` marks have the usual spelling of
  /// `usual_type`, and are only counted once they can show nothing new.
  void add_block(std::span<const Cell> cells, std::span<const std::int64_t> lines,
                 std::span<const std::uint8_t> usual, Type usual_type, const Nulls& nulls,
                 bool quotes_words);
  void add(Evidence later);

  [[nodiscard]] bool has(Clue clue) const { return (clues >> clue & 1) != 0; }
  /// The family of at least four values in five; otherwise the column is text.
  [[nodiscard]] Family family() const;
  [[nodiscard]] bool is_text() const;
  /// Whether it is text whatever follows, so that its cells need no more looking at.
  [[nodiscard]] bool is_settled() const { return values >= block_rows && is_text(); }

  [[noreturn]] void refuse(const Example& example, std::string_view complaint) const;
  void refuse_any(Clue clue, std::string_view complaint) const;

  std::string name{};
  std::optional<Type> given_type{};
  std::size_t values = 0;
  /// Those of the values, and of the texts, that are a spreadsheet's errors.
  std::size_t errors = 0;
  std::array<std::size_t, family_count> counts{};
  std::array<Example, family_count> first_of_family{};
  unsigned clues = 0;
  std::array<Example, clue_count> first_with_clue{};
  bool has_null_words = false;

private:
  [[nodiscard]] bool is_marked_as_text(const Cell& cell, bool quotes_words) const;
};

/// For each column of the file, with its name and any type that the options give.
std::vector<Evidence> no_evidence(const Layout& layout, const CsvOptions& options);

/// For the columns that the table has. Throws where the evidence allows no plan or more than one.
std::vector<ColumnPlan> plan_columns(const std::vector<Evidence>& columns, const Layout& layout,
                                     const CsvOptions& options);
/// For every column, from a part of the file. One that would be refused is planned as text.
std::vector<ColumnPlan> guess_plans(const std::vector<Evidence>& columns, const Layout& layout,
                                    const CsvOptions& options);

} // namespace tickgraph::csv
