#include "base/errors.hpp"
#include "operators/row_key_bits.hpp"
#include "operators/source/appender.hpp"
#include "operators/source/sources.hpp"
#include "storage/lazy_column.hpp"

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

/// The first `size` row keys, under columns that store themselves.
class GivenColumns final : public Operator {
public:
  GivenColumns(const EnvironmentPtr& environment, TableData table, std::size_t size)
      : Operator(environment), size_(size) {
    define(std::move(table));
  }

private:
  Delta step(const Step& /*step*/) override {
    rows() = RowSet::range(0, size_);
    return {.added = rows()};
  }

  std::size_t size_;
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
  const auto rows = static_cast<std::size_t>(size);
  return std::make_unique<GivenColumns>(
      environment, TableData{{}, {}, nullptr, Growth::Static, rows < most_dense_keys}, rows);
}

OperatorPtr make_lazy_source(const EnvironmentPtr& environment,
                             const std::shared_ptr<PieceCache>& cache) {
  TableData table{cache->source().schema(), {}, nullptr, Growth::Static, true};
  for (std::size_t column = 0; column < table.schema.size(); ++column) {
    table.columns.push_back(std::make_shared<LazyColumn>(cache, column));
  }
  return std::make_unique<GivenColumns>(environment, std::move(table), cache->rows());
}

} // namespace tickgraph
