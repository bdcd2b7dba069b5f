#include "tools/query/step_result.hpp"

#include "base/errors.hpp"

namespace tickgraph {
namespace {

/// The key columns that the constituents have no namesake of.
std::vector<Field> lost_keys(const PartitionedTable& table) {
  const Schema kept = table.constituent_schema();
  const Schema& keys = node_of(table).schema();
  std::vector<Field> lost = keys.fields_at(keys.indexes_of(table.key_columns()));
  std::erase_if(lost, [&](const Field& key) { return kept.find(key.name).has_value(); });
  return lost;
}

Batch rows_with_keys(const PartitionedTable& table) {
  const Snapshot keys = table.keys().snapshot();
  const std::vector<std::size_t> sizes = table.constituent_sizes();
  std::vector<Column> columns = table.merge().snapshot().batch().columns();
  auto place = columns.begin();
  for (const Field& key : lost_keys(table)) {
    std::vector<Chunk> chunks;
    chunks.reserve(sizes.size());
    for (const Value& value : keys.column(key.name).values()) {
      chunks.push_back(Chunk::repeat(value, sizes[chunks.size()]));
    }
    place = columns.emplace(place, key.name, key.type, std::move(chunks)) + 1;
  }
  return Batch(std::move(columns));
}

} // namespace

const Table& plain_table(const StepResult& result, std::string_view name) {
  if (std::holds_alternative<PartitionedTable>(result)) {
    fail(ErrorKind::InvalidArgument,
         R"(table '{}' is partitioned, but a plain table is needed; end it with {{"merge": {{}}}})",
         name);
  }
  if (std::holds_alternative<ExpandedTable>(result)) {
    fail(ErrorKind::InvalidArgument,
         "table '{}' is a tree or a rollup, which can only be printed or written", name);
  }
  return std::get<Table>(result);
}

Table node_of(const StepResult& result) {
  if (const auto* expanded = std::get_if<ExpandedTable>(&result)) {
    return Table(expanded->table.handle());
  }
  const auto* partitioned = std::get_if<PartitionedTable>(&result);
  return partitioned != nullptr ? Table(partitioned->handle()) : std::get<Table>(result);
}

Schema schema_of(const StepResult& result) {
  if (const auto* expanded = std::get_if<ExpandedTable>(&result)) {
    return expanded->table.snapshot({}).rows.schema();
  }
  if (const auto* partitioned = std::get_if<PartitionedTable>(&result)) {
    std::vector<Field> fields = lost_keys(*partitioned);
    const Schema kept = partitioned->constituent_schema();
    fields.insert(fields.end(), kept.begin(), kept.end());
    return fields;
  }
  return std::get<Table>(result).schema();
}

Batch rows_of(const StepResult& result) {
  if (const auto* expanded = std::get_if<ExpandedTable>(&result)) {
    return expanded->table.snapshot(expanded->expansion).rows;
  }
  const auto* partitioned = std::get_if<PartitionedTable>(&result);
  return partitioned != nullptr ? rows_with_keys(*partitioned)
                                : std::get<Table>(result).snapshot().batch();
}

std::string to_string(const StepResult& result, const PrintOptions& options) {
  if (const auto* expanded = std::get_if<ExpandedTable>(&result)) {
    return to_string(expanded->table.snapshot(expanded->expansion), options);
  }
  const auto* plain = std::get_if<Table>(&result);
  return plain != nullptr ? to_string(plain->snapshot(), options)
                          : to_string(rows_of(result), options);
}

} // namespace tickgraph
