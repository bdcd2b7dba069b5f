#include "operators/merge/merges.hpp"

#include "base/errors.hpp"
#include "operators/join/join_columns.hpp"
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
    const auto aligned = std::make_shared<TableData>(*parent);
    MergeInput& input =
        inputs.emplace_back(MergeInput{aligned, {}, label_of(request, inputs.size())});
    const auto refuse_extra = [](const Field& field, const MergeInput& with,
                                 const MergeInput& without) {
      fail(ErrorKind::InvalidArgument,
           "{} has the column '{}' but {} does not; give them the same columns with view",
           with.label, field.name, without.label);
    };
    for (const Field& field : parent->schema) {
      if (!schema.find(field.name)) {
        refuse_extra(field, input, inputs[0]);
      }
    }
    aligned->schema = schema;
    aligned->columns.clear();
    for (const Field& field : schema) {
      if (!parent->schema.find(field.name)) {
        refuse_extra(field, inputs[0], input);
      }
      const std::size_t own = parent->schema.index_of(field.name);
      if (parent->schema[own].type != field.type) {
        fail(ErrorKind::TypeMismatch,
             "column '{}' is {} in {} but {} in {}; convert one with update_view", field.name,
             field.type.name(), inputs[0].label, parent->schema[own].type.name(), input.label);
      }
      input.own_columns.push_back(own);
      aligned->columns.push_back(parent->columns[own]);
    }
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
