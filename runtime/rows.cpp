#include "base/errors.hpp"
#include "base/limits.hpp"
#include "operators/select/placement.hpp"
#include "runtime/rows_data.hpp"
#include "storage/segments.hpp"

namespace tickgraph {
namespace {

void check_readable(const RowsData& data) {
  if (data.calls && *data.calls != data.call) {
    fail(ErrorKind::InvalidArgument, "the rows of an update can be read only during the listener's "
                                     "call; keep their batch() instead");
  }
}

/// A view or a file can have more rows than memory, and reading them all would end the process.
void check_fits(std::size_t rows, std::size_t bytes_per_row) {
  constexpr double surely_fits = 1 << 28;
  const double bytes = static_cast<double>(rows) * static_cast<double>(bytes_per_row);
  if (bytes > surely_fits && bytes > static_cast<double>(usable_memory())) {
    fail(ErrorKind::OutOfMemory,
         "{} rows of {} bytes do not fit in the {} bytes of usable memory; read a slice at a time",
         rows, bytes_per_row, usable_memory());
  }
}

std::vector<Column> read_columns(const RowsData& data, std::size_t first, std::size_t count) {
  check_readable(data);
  std::size_t width = 0;
  for (std::size_t column = first; column < first + count; ++column) {
    // Stored columns fit already, and may share their cells with each other and with the result.
    width += is_stored(data.table->columns[column]) ? 0 : data.table->schema[column].type.width();
  }
  check_fits(data.rows.size(), width);
  const Settings& settings = data.environment->settings;
  const bool parallel =
      settings.enable_parallel_snapshot &&
      data.rows.size() >= static_cast<std::size_t>(settings.minimum_parallel_snapshot_rows);
  std::vector<Column> columns;
  columns.reserve(count);
  for (std::vector<Chunk>& chunks :
       read_all(std::span(data.table->columns).subspan(first, count), data.rows, data.version,
                *data.environment->executor, parallel)) {
    const Field& field = data.table->schema[first + columns.size()];
    columns.emplace_back(field.name, field.type, std::move(chunks));
  }
  return columns;
}

} // namespace

std::shared_ptr<const RowsData> all_rows(EnvironmentPtr environment, TablePtr table) {
  RowSet rows = table->rows();
  return std::make_shared<RowsData>(
      RowsData{std::move(environment), std::move(table), std::move(rows)});
}

const Schema& Rows::schema() const { return data_->table->schema; }

std::size_t Rows::size() const { return data_->rows.size(); }

std::vector<RowKey> Rows::keys() const {
  check_fits(size(), sizeof(RowKey));
  const Array<RowKey> keys = data_->rows.keys();
  return {keys.begin(), keys.end()};
}

Column Rows::column(std::string_view name) const {
  return std::move(read_columns(*data_, schema().index_of(name), 1)[0]);
}

Batch Rows::batch() const { return Batch(read_columns(*data_, 0, schema().size())); }

Value Rows::value(std::size_t position, std::string_view column) const {
  check_readable(*data_);
  const ColumnSource& source = *data_->table->columns[schema().index_of(column)];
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
