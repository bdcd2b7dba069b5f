#include "base/errors.hpp"
#include "runtime/rows_data.hpp"
#include "storage/segments.hpp"

namespace tickgraph {
namespace {

const ColumnSource& readable_column(const RowsData& data, std::size_t index) {
  if (data.calls && *data.calls != data.call) {
    fail(ErrorKind::InvalidArgument, "the rows of an update can be read only during the listener's "
                                     "call; keep their batch() instead");
  }
  return *data.table->columns[index];
}

Column read_column(const RowsData& data, std::size_t index) {
  const Settings& settings = data.environment->settings;
  const bool parallel =
      settings.enable_parallel_snapshot &&
      data.rows.size() >= static_cast<std::size_t>(settings.minimum_parallel_snapshot_rows);
  const Field& field = data.table->schema[index];
  return {field.name, field.type,
          read_all(readable_column(data, index), data.rows, data.version,
                   *data.environment->executor, parallel)};
}

} // namespace

Snapshot snapshot_of(EnvironmentPtr environment, TablePtr table, std::int64_t step) {
  RowSet rows = table->rows();
  return {std::make_shared<RowsData>(
              RowsData{std::move(environment), std::move(table), std::move(rows)}),
          step};
}

const Schema& Rows::schema() const { return data_->table->schema; }

std::size_t Rows::size() const { return data_->rows.size(); }

std::vector<RowKey> Rows::keys() const {
  const Array<RowKey> keys = data_->rows.keys();
  return {keys.begin(), keys.end()};
}

Column Rows::column(std::string_view name) const {
  return read_column(*data_, schema().index_of(name));
}

Batch Rows::batch() const {
  std::vector<Column> columns;
  columns.reserve(schema().size());
  for (std::size_t index = 0; index < schema().size(); ++index) {
    columns.push_back(read_column(*data_, index));
  }
  return Batch(std::move(columns));
}

Value Rows::value(std::size_t position, std::string_view column) const {
  const ColumnSource& source = readable_column(*data_, schema().index_of(column));
  if (position >= size()) {
    fail(ErrorKind::InvalidArgument, "there is no row at position {} of {} rows", position, size());
  }
  return source.read(Keys::range(data_->rows.at(position), 1), data_->version).value(0);
}

Rows Rows::slice(std::size_t first, std::size_t count) const {
  auto part = std::make_shared<RowsData>(*data_);
  part->rows = data_->rows.slice(first, count);
  return Rows(std::move(part));
}

} // namespace tickgraph
