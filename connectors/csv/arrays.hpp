#pragma once

#include "connectors/csv/columns.hpp"

namespace tickgraph::csv {

/// Makes the Arrow array of one column of a block. Its arguments must outlive it.
class ArrayMaker {
public:
  /// Reads the cells that have the usual spelling of the plan's type, which most have.
  ArrayMaker(std::span<const Cell> cells, const ColumnPlan& plan, const Nulls& nulls,
             const std::optional<TimeZone>& zone);

  /// 1 for each of those cells.
  [[nodiscard]] std::span<const std::uint8_t> usual() const { return usual_; }
  /// Reads the others, which begin on `lines`. Throws for one that does not fit.
  std::shared_ptr<arrow::ArrayData> finish(std::span<const std::int64_t> lines,
                                           const std::shared_ptr<arrow::DataType>& arrow_type) &&;

private:
  /// `read(text, cell)` returns whether the spelling is usual.
  template <class T, class Read> void read_usual(Read read);
  /// These two keep the row that they are at in `row`, and clear `has_value` for nulls.
  std::shared_ptr<arrow::Buffer> read_texts(std::size_t& row, std::span<std::uint8_t> has_value);
  void read_others(std::size_t& row, std::span<std::uint8_t> has_value);
  [[nodiscard]] std::optional<std::int64_t> value_of(std::string_view text) const;
  [[nodiscard]] std::optional<std::int64_t> number_of(std::string_view text) const;
  [[nodiscard]] std::optional<std::int64_t> moment_of(std::string_view text) const;

  std::span<const Cell> cells_;
  const ColumnPlan& plan_;
  Type type_;
  const Nulls& nulls_;
  const std::optional<TimeZone>& zone_;
  std::vector<std::uint8_t> usual_;
  /// Cells, or the offsets of texts.
  std::shared_ptr<arrow::Buffer> values_;
};

} // namespace tickgraph::csv
