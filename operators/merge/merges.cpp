#include "operators/merge/merges.hpp"

#include "base/errors.hpp"
#include "operators/chain.hpp"
#include "operators/keys/describe_key.hpp"
#include "operators/merge/same_columns.hpp"
#include "operators/sort/sort.hpp"

namespace tickgraph {
namespace {

std::string label_of(const Request& request, std::size_t index) {
  const std::string place = fmt::format("input {} of {}", index + 1, request.parents.size());
  return index < request.parent_labels.size()
             ? fmt::format("{} ({})", request.parent_labels[index], place)
             : place;
}

/// Throws unless all the tables have the same columns, in any order.
std::vector<MergeInput> inputs_of(const Request& request) {
  const Schema& schema = request.parent->schema;
  std::vector<MergeInput> inputs;
  inputs.reserve(request.parents.size());
  for (const TablePtr& parent : request.parents) {
    std::string label = label_of(request, inputs.size());
    std::vector<std::size_t> own_columns =
        same_columns({schema, label_of(request, 0)}, {parent->schema, label},
                     "give the tables the same columns and types with view");
    TableData aligned = *parent;
    aligned.schema = schema;
    std::ranges::transform(own_columns, aligned.columns.begin(),
                           [&](std::size_t own) { return parent->columns[own]; });
    inputs.push_back({std::make_shared<TableData>(std::move(aligned)), std::move(own_columns),
                      std::move(label)});
  }
  return inputs;
}

OperatorPtr make_merge_sorted(const Request& request) {
  std::vector<MergeInput> inputs = inputs_of(request);
  const std::vector<SortColumn> columns = sort_columns(request, request.arguments.texts("order"));
  if (std::ranges::none_of(request.parents, &TableData::is_ticking)) {
    return make_static_sorted_merge(request.environment, std::move(inputs), columns);
  }
  // The result is the stable sort of the stacked tables, whose new rows are one sorted run each.
  OperatorPtr stack = make_merge(request.environment, std::move(inputs), columns);
  OperatorPtr sort =
      make_sort(request.environment, stack->table(), columns, Arrivals::InSortedRuns);
  return chain(std::move(stack), std::move(sort));
}

} // namespace

void fail_unsorted(const MergeInput& input, std::span<const SortColumn> columns,
                   std::size_t position) {
  const TableData& table = *input.table;
  std::vector<std::size_t> indexes;
  indexes.reserve(columns.size());
  std::string order;
  for (const SortColumn& column : columns) {
    indexes.push_back(column.index);
    order += fmt::format("{}'{}'{}", order.empty() ? "" : ", ", table.schema[column.index].name,
                         column.descending ? " descending" : "");
  }
  fail(ErrorKind::BadInput,
       "{} is not sorted by {}: row {} has {}, after {}; sort it first, or use merge and then sort",
       input.label, order, position + 1, describe_key(table, indexes, table.rows().at(position)),
       describe_key(table, indexes, table.rows().at(position - 1)));
}

void declare_merges(OperationKinds& kinds) {
  using Kind = Parameter::Kind;
  const Parameter tables{"tables", Kind::Tables, true};
  kinds.push_back({"merge", {tables}, [](const Request& request) {
                     return make_merge(request.environment, inputs_of(request));
                   }});
  kinds.push_back({"merge_sorted",
                   {tables, {"order_by", Kind::Texts}, {"order", Kind::Texts, true}},
                   make_merge_sorted});
}

} // namespace tickgraph
