#include "storage/table_data.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

constexpr std::size_t most_copied_rows = 256;

/// The values of a few rows.
class CopiedColumn final : public ColumnSource {
public:
  CopiedColumn(std::shared_ptr<const Array<RowKey>> keys, Chunk values)
      : ColumnSource(values.type()), keys_(std::move(keys)), values_(std::move(values)) {}

  [[nodiscard]] Chunk read(Keys keys, Version /*version*/) const override {
    if (keys.is_ascending() && keys.size() == values_.size()) {
      return values_;
    }
    std::vector<std::uint32_t> positions(keys.size());
    for (std::size_t index = 0; index < keys.size(); ++index) {
      positions[index] = static_cast<std::uint32_t>(std::ranges::lower_bound(*keys_, keys[index]) -
                                                    keys_->begin());
    }
    return values_.take(positions);
  }

  [[nodiscard]] ColumnPtr freeze(Freezer& /*freezer*/) const override {
    return std::make_shared<CopiedColumn>(keys_, values_);
  }

private:
  std::shared_ptr<const Array<RowKey>> keys_;
  Chunk values_;
};

} // namespace

TablePtr freeze(const TableData& table) {
  auto frozen = std::make_shared<TableData>(table);
  frozen->growth = Growth::Static;
  frozen->tracked = std::make_shared<TrackedRows>(TrackedRows{table.rows(), {}});
  if (table.rows().size() > most_copied_rows) {
    Freezer freezer;
    std::ranges::transform(table.columns, frozen->columns.begin(), std::ref(freezer));
    return frozen;
  }
  const auto keys = std::make_shared<const Array<RowKey>>(table.rows().keys());
  for (ColumnPtr& column : frozen->columns) {
    column = std::make_shared<CopiedColumn>(
        keys, keys->empty() ? Chunk::of(column->type(), {})
                            : column->read(Keys(*keys), Version::Current));
  }
  return frozen;
}

} // namespace tickgraph
