#include "base/errors.hpp"
#include "operators/row_key_bits.hpp"
#include "operators/source/appender.hpp"
#include "operators/source/sources.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

class StaticSource final : public Appender {
public:
  StaticSource(const EnvironmentPtr& environment, const Schema& schema,
               std::function<std::optional<Batch>()> next)
      : Appender(environment, schema, Growth::Static), next_(std::move(next)) {}

private:
  void produce(const Step& /*step*/) override {
    while (const std::optional<Batch> batch = next_()) {
      append(conform(*batch, table()->schema));
    }
  }

  std::function<std::optional<Batch>()> next_;
};

class EmptyTable final : public Operator {
public:
  EmptyTable(const EnvironmentPtr& environment, std::size_t size)
      : Operator(environment), size_(size) {
    define({{}, {}, nullptr, Growth::Static, size < most_dense_keys});
  }

private:
  Delta step(const Step& /*step*/) override {
    rows() = RowSet::range(0, size_);
    return {.added = rows()};
  }

  std::size_t size_;
};

class StreamSource final : public Appender {
public:
  StreamSource(const EnvironmentPtr& environment, const Schema& schema, Growth growth)
      : Appender(environment, schema, growth) {}

private:
  void produce(const Step& step) override {
    for (const Edit& edit : step.edits) {
      throw_if_failure(edit);
      append(std::get<edit::Add>(edit).rows);
    }
  }
};

} // namespace

OperatorPtr make_static_source(const EnvironmentPtr& environment, const Schema& schema,
                               std::function<std::optional<Batch>()> next) {
  return std::make_unique<StaticSource>(environment, schema, std::move(next));
}

OperatorPtr make_empty_table(const EnvironmentPtr& environment, std::int64_t size) {
  if (size < 0 || size > row_key_count) {
    fail(ErrorKind::InvalidArgument, "the size is {} but cannot be negative or above 2^{}", size,
         row_key_bits);
  }
  return std::make_unique<EmptyTable>(environment, static_cast<std::size_t>(size));
}

OperatorPtr make_stream_source(const EnvironmentPtr& environment, const Schema& schema,
                               Growth growth) {
  return std::make_unique<StreamSource>(environment, schema, growth);
}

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
