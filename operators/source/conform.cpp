#include "base/errors.hpp"
#include "operators/source/sources.hpp"

#include <algorithm>

namespace tickgraph {

Batch conform(const Batch& batch, const Schema& schema, bool others_allowed) {
  const auto matches = [](const Column& column, const Field& field) {
    return column.type() == field.type && column.name() == field.name;
  };
  if (std::ranges::equal(batch.columns(), schema, matches)) {
    return batch;
  }
  const Schema given = batch.schema();
  for (const Field& field : others_allowed ? Schema() : given) {
    (void)schema.index_of(field.name);
  }
  std::vector<Column> columns;
  for (const Field& field : schema) {
    const auto index = given.find(field.name);
    if (!index) {
      fail(ErrorKind::InvalidArgument, "the rows lack the column '{}'", field.name);
    }
    if (given[*index].type != field.type) {
      fail(ErrorKind::TypeMismatch, "column '{}' is {} in the table but {} in the rows", field.name,
           field.type.name(), given[*index].type.name());
    }
    columns.push_back(batch.columns()[*index]);
  }
  return Batch(std::move(columns));
}

} // namespace tickgraph
