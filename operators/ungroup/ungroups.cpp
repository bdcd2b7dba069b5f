#include "base/errors.hpp"
#include "operators/aggregate/aggregate.hpp"
#include "operators/chain.hpp"
#include "operators/select/projection.hpp"
#include "operators/ungroup/ungroup.hpp"

#include <algorithm>
#include <numeric>

namespace tickgraph {
namespace {

using Kind = Parameter::Kind;

OperatorPtr ungroup(const Request& request) {
  const Schema& schema = request.parent->schema;
  std::vector<std::size_t> columns = schema.indexes_of(request.arguments.texts("cols"));
  for (const Field& field : schema.fields_at(columns)) {
    if (!field.type.is_vector()) {
      fail(ErrorKind::TypeMismatch, "column '{}' is {}, but only a vector has elements", field.name,
           field.type.name());
    }
  }
  const bool takes_all = columns.empty();
  std::vector<ColumnPair> unchanged;
  unchanged.reserve(schema.size());
  for (std::size_t column = 0; column < schema.size(); ++column) {
    unchanged.push_back({schema[column].name, schema[column].name});
    if (takes_all && schema[column].type.is_vector()) {
      columns.push_back(column);
    }
  }
  if (columns.empty()) {
    return std::make_unique<Projection>(request, unchanged);
  }
  const auto base = static_cast<std::size_t>(request.environment->settings.minimum_ungroup_base);
  return std::make_unique<Ungroup>(
      request.environment, request.parent,
      Ungroup::Options{std::move(columns), request.arguments.flag("null_fill"), base});
}

/// Groups that show only their first or last rows, ungrouped. No vector is ever packed.
OperatorPtr trim_groups(const Request& request, Trim::Side side) {
  const std::int64_t given = request.arguments.integer("num_rows");
  if (given <= 0) {
    fail(ErrorKind::InvalidArgument, "num_rows is {}, but must be at least 1", given);
  }
  const auto rows = static_cast<std::size_t>(given);
  const Schema& schema = request.parent->schema;
  if (schema.size() == 0) {
    fail(ErrorKind::InvalidArgument, "the table has no columns; use head or tail");
  }
  const std::vector<std::size_t> keys = schema.indexes_of(request.arguments.texts("by"));
  std::vector<AggregateOutput> outputs(1);
  AggregateOutput& members = outputs[0];
  for (std::size_t column = 0; column < schema.size(); ++column) {
    if (std::ranges::find(keys, column) == keys.end()) {
      members.names.push_back(schema[column].name);
      members.picked_columns.push_back(column);
    }
  }
  // A window takes up to twice its length, as it slides.
  Ungroup::Options options{.columns = {},
                           .minimum_base = std::min<std::size_t>(std::bit_width(2 * rows - 1), 10)};
  if (members.names.empty()) {
    // Something has to tell how often the keys repeat.
    members.names = {"the rows of each group"};
    members.picked_columns = {0};
    options.hidden_columns = 1;
  }
  options.columns.resize(members.names.size());
  std::iota(options.columns.begin(), options.columns.end(), keys.size());
  members.aggregator = make_members(*request.parent, members.picked_columns, {side, rows});
  auto groups = std::make_unique<Aggregate>(request.environment, request.parent, Grouping{keys},
                                            std::move(outputs));
  auto ungrouped =
      std::make_unique<Ungroup>(request.environment, groups->table(), std::move(options));
  return chain(std::move(groups), std::move(ungrouped));
}

} // namespace

void declare_ungroups(OperationKinds& kinds) {
  kinds.push_back(
      {"ungroup", {{"cols", Kind::Texts, true}, {"null_fill", Kind::Flag, true, false}}, ungroup});
  const std::vector<Parameter> parameters = {{"num_rows", Kind::Integer},
                                             {"by", Kind::Texts, true}};
  kinds.push_back({"head_by", parameters,
                   [](const Request& request) { return trim_groups(request, Trim::Side::Head); }});
  kinds.push_back({"tail_by", parameters,
                   [](const Request& request) { return trim_groups(request, Trim::Side::Tail); }});
}

} // namespace tickgraph
