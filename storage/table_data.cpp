#include "storage/table_data.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

constexpr std::size_t most_copied_rows = 256;

/// The values of some rows, by their rank.
class CopiedColumn final : public ColumnSource {
public:
  CopiedColumn(RowSet rows, Chunk values)
      : ColumnSource(values.type()), rows_(std::move(rows)), values_(std::move(values)) {}

  [[nodiscard]] Chunk read(Keys keys, Version /*version*/) const override {
    const std::size_t first = rows_.rank(keys[0]);
    if (keys.is_ascending() && rows_.rank(keys[keys.size() - 1]) - first + 1 == keys.size()) {
      return values_.slice(first, keys.size());
    }
    std::vector<std::uint32_t> positions(keys.size());
    for (std::size_t index = 0; index < keys.size(); ++index) {
      positions[index] = static_cast<std::uint32_t>(rows_.rank(keys[index]));
    }
    return values_.take(positions);
  }

  [[nodiscard]] ColumnPtr freeze(Freezer& /*freezer*/) const override {
    return std::make_shared<CopiedColumn>(rows_, values_);
  }

private:
  RowSet rows_;
  Chunk values_;
};

} // namespace

TablePtr freeze(const TableData& table) {
  auto frozen = std::make_shared<TableData>(table);
  frozen->growth = Growth::Static;
  frozen->tracked = std::make_shared<TrackedRows>(TrackedRows{table.rows(), {}});
  const bool copies = table.rows().size() <= most_copied_rows;
  const Array<RowKey> keys = copies ? table.rows().keys() : Array<RowKey>();
  Freezer freezer;
  for (ColumnPtr& column : frozen->columns) {
    // A formula runs, and may fail, only when its column is read.
    if (!copies || (column->is_computed() && !keys.empty())) {
      column = freezer(column);
    } else {
      column = std::make_shared<CopiedColumn>(
          table.rows(), keys.empty() ? Chunk::of(column->type(), {})
                                     : column->read(Keys(keys), Version::Current));
    }
  }
  return frozen;
}

TablePtr table_of(const Schema& schema, const RowSet& rows, const Batch& values) {
  TableData table{schema, {}, std::make_shared<TrackedRows>(TrackedRows{rows, {}})};
  for (const Column& column : values.columns()) {
    table.columns.push_back(
        std::make_shared<CopiedColumn>(rows, Chunk::concat(column.type(), column.chunks())));
  }
  return std::make_shared<TableData>(std::move(table));
}

} // namespace tickgraph
