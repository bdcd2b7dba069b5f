#include "operators/filter/filter_views.hpp"

#include "base/errors.hpp"
#include "operators/chain.hpp"
#include "operators/host_functions.hpp"
#include "operators/select/projection.hpp"

namespace tickgraph {
namespace {

/// The same serial mark and barriers on another text.
Expression with_text(const Expression& expression, const std::string& text) {
  const Expression result = Expression(text)
                                .with_declared_barriers(expression.declared_barriers())
                                .with_respected_barriers(expression.respected_barriers());
  return expression.is_serial() ? result.with_serial() : result;
}

OperatorPtr make_filter(const OperationKind& kind, const Request& request) {
  Expressions filters = request.arguments.expressions("filters");
  // Most filters can be spared a second compilation.
  if (std::ranges::none_of(filters, [](const Expression& filter) {
        return filter.text().find('_') != std::string::npos;
      })) {
    return kind.make(request);
  }
  const Schema& schema = request.parent->schema;
  const FormulaScope scope{schema, request.params, request.environment->functions->registry(),
                           true};
  std::vector<Projection::View> views;
  bool reads_other_rows = false;
  for (Expression& filter : filters) {
    const Formula formula = Formula::filter(filter.text(), scope);
    const FormulaUses& uses = formula.uses();
    reads_other_rows = reads_other_rows || uses.other_rows;
    // Positions and keys are judged by the parent's promise, which the views may lose.
    if (uses.other_rows || uses.positions || uses.row_keys) {
      std::string name = fmt::format("Filter{}", views.size());
      while (schema.find(name)) {
        name += 'x';
      }
      filter = with_text(filter, name);
      views.push_back({name, formula});
    }
  }
  if (!reads_other_rows) {
    return kind.make(request);
  }
  const Arguments arguments(kind.parameters, filters.argument());
  const auto after = [&](const OperatorPtr& op) {
    return Request{
        {&op->table(), 1}, arguments, request.params, request.environment, request.random_seed};
  };
  OperatorPtr viewing = std::make_unique<Projection>(request, views);
  OperatorPtr filtering = kind.make(after(viewing));
  std::vector<ColumnPair> columns(schema.size());
  std::ranges::transform(schema, columns.begin(),
                         [](const Field& field) { return ColumnPair{field.name, field.name}; });
  OperatorPtr dropping = std::make_unique<Projection>(after(filtering), columns);
  return chain(chain(std::move(viewing), std::move(filtering)), std::move(dropping));
}

} // namespace

OperationKind reading_other_rows(const OperationKind& filter) {
  return {filter.name, filter.parameters,
          [filter](const Request& request) { return make_filter(filter, request); }};
}

} // namespace tickgraph
