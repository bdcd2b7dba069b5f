#include "operators/source/sources.hpp"
#include "storage/lazy_column.hpp"

namespace tickgraph {
namespace {

class LazySource final : public Operator {
public:
  LazySource(const EnvironmentPtr& environment, const std::shared_ptr<PieceCache>& cache)
      : Operator(environment), size_(cache->rows()) {
    TableData table{cache->source().schema(), {}, nullptr, Growth::Static, true};
    for (std::size_t column = 0; column < table.schema.size(); ++column) {
      table.columns.push_back(std::make_shared<LazyColumn>(cache, column));
    }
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

OperatorPtr make_lazy_source(const EnvironmentPtr& environment,
                             const std::shared_ptr<PieceCache>& cache) {
  return std::make_unique<LazySource>(environment, cache);
}

} // namespace tickgraph
