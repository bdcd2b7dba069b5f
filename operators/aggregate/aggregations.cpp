#include "base/errors.hpp"
#include "operators/aggregate/aggregate.hpp"
#include "operators/operations.hpp"
#include "operators/select/projection.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

using Outputs = std::vector<AggregateOutput>;
using Pairs = std::vector<ColumnPair>;
using Kind = Parameter::Kind;

constexpr Parameter by{"by", Kind::Texts, true};
constexpr Parameter col{"col", Kind::Text};
constexpr Parameter cols{"cols", Kind::Texts};
constexpr Parameter wcol{"wcol", Kind::Text};

/// An aggregation of columns. It also gives the operation `<name>_by`, which takes them all.
struct AggregationKind {
  std::string name;
  bool is_weighted;
  std::function<void(const TableData&, const Pairs&, const Arguments&, Outputs&)> add;
};

template <class Make> AggregationKind per_column(const char* name, bool is_weighted, Make make) {
  return {name, is_weighted,
          [make](const TableData& parent, const Pairs& pairs, const Arguments& arguments,
                 Outputs& outputs) {
            for (const ColumnPair& pair : pairs) {
              outputs.push_back(
                  {make(parent, parent.schema.index_of(pair.source), arguments), {pair.result}});
            }
          }};
}

AggregationKind statistic(const char* name, Statistic which) {
  return per_column(name, false,
                    [which](const TableData& parent, std::size_t column, const Arguments&) {
                      return make_statistic(which, parent, column);
                    });
}

AggregationKind weighted(const char* name, Statistic which) {
  return per_column(
      name, true, [which](const TableData& parent, std::size_t column, const Arguments& arguments) {
        return make_weighted(which, parent, column, parent.schema.index_of(arguments.text("wcol")));
      });
}

AggregationKind extreme(const char* name, Extreme which) {
  return per_column(name, false,
                    [which](const TableData& parent, std::size_t column, const Arguments&) {
                      return make_extreme(which, parent, column);
                    });
}

AggregationKind picked_row(const char* name, Extreme which) {
  return {name, false,
          [which](const TableData& parent, const Pairs& pairs, const Arguments&, Outputs& outputs) {
            AggregateOutput output{make_row_picker(which, parent), {}};
            for (const ColumnPair& pair : pairs) {
              output.names.push_back(pair.result);
              output.picked_columns.push_back(parent.schema.index_of(pair.source));
            }
            if (!pairs.empty()) {
              outputs.push_back(std::move(output));
            }
          }};
}

void add_count(const TableData& /*parent*/, const Pairs& /*pairs*/, const Arguments& arguments,
               Outputs& outputs) {
  check_column_name(arguments.text("col"));
  outputs.push_back({make_count(), {arguments.text("col")}});
}

const std::vector<AggregationKind>& aggregation_kinds() {
  static const std::vector<AggregationKind> kinds = {
      {"count", false, add_count},
      statistic("sum", Statistic::Sum),
      statistic("avg", Statistic::Average),
      statistic("var", Statistic::Variance),
      statistic("std", Statistic::Deviation),
      extreme("min", Extreme::Least),
      extreme("max", Extreme::Greatest),
      picked_row("first", Extreme::Least),
      picked_row("last", Extreme::Greatest),
      weighted("weighted_sum", Statistic::Sum),
      weighted("weighted_avg", Statistic::Average),
  };
  return kinds;
}

bool is_count(const AggregationKind& kind) { return kind.name == "count"; }

/// The arguments that come before `cols` in an aggregation, and before `by` in its shorthand.
std::vector<Parameter> own_parameters(const AggregationKind& kind) {
  return is_count(kind)     ? std::vector{col}
         : kind.is_weighted ? std::vector{wcol}
                            : std::vector<Parameter>();
}

OperatorPtr aggregate(const Request& request, const TablePtr& parent,
                      const std::vector<std::string>& keys, Outputs outputs) {
  return std::make_unique<Aggregate>(request.environment, parent,
                                     Grouping{parent->schema.indexes_of(keys)}, std::move(outputs));
}

TablePtr initial_groups(const Request& request, const std::vector<std::size_t>& key_columns) {
  if (!request.arguments.has("initial_groups")) {
    return nullptr;
  }
  if (key_columns.empty()) {
    fail(ErrorKind::InvalidArgument, "initial_groups needs key columns in 'by'");
  }
  const TablePtr& initial = request.table("initial_groups");
  try {
    for (const Field& key : request.parent->schema.fields_at(key_columns)) {
      const Type type = initial->schema[initial->schema.index_of(key.name)].type;
      if (type != key.type) {
        fail(ErrorKind::TypeMismatch, "key '{}' is {} here but {} in the table; cast one of them",
             key.name, type.name(), key.type.name());
      }
    }
  } catch (const Error& error) {
    throw with_context("initial_groups", error);
  }
  return initial;
}

OperatorPtr agg_by(const Request& request) {
  Outputs outputs;
  for (const Call& call : request.arguments.calls("aggs")) {
    const AggregationKind& kind = find_by_name(aggregation_kinds(), call.name, "aggregation");
    std::vector<Parameter> parameters = own_parameters(kind);
    if (!is_count(kind)) {
      parameters.push_back(cols);
    }
    try {
      const Arguments arguments(parameters, call.arguments);
      Pairs pairs;
      if (!is_count(kind)) {
        std::ranges::transform(arguments.texts("cols"), std::back_inserter(pairs),
                               ColumnPair::parse);
      }
      kind.add(*request.parent, pairs, arguments, outputs);
    } catch (const Error& error) {
      throw with_context(call.name, error);
    }
  }
  if (outputs.empty()) {
    fail(ErrorKind::InvalidArgument,
         "aggs gives no column; for the keys alone use select_distinct");
  }
  const auto keys = request.parent->schema.indexes_of(request.arguments.texts("by"));
  return std::make_unique<Aggregate>(
      request.environment, request.parent,
      Grouping{keys, request.arguments.flag("preserve_empty"), initial_groups(request, keys)},
      std::move(outputs));
}

OperatorPtr aggregate_all(const AggregationKind& kind, const Request& request) {
  const std::vector<std::string> keys = request.arguments.texts("by");
  // A misspelled name is the likelier mistake, so it is reported before any column's type.
  for (const std::string& key : keys) {
    (void)request.parent->schema.index_of(key);
  }
  const std::string weights = kind.is_weighted ? request.arguments.text("wcol") : "";
  if (kind.is_weighted) {
    (void)request.parent->schema.index_of(weights);
  }
  Pairs pairs;
  for (const Field& field : request.parent->schema) {
    if (std::ranges::find(keys, field.name) == keys.end() && field.name != weights) {
      pairs.push_back({field.name, field.name});
    }
  }
  Outputs outputs;
  kind.add(*request.parent, pairs, request.arguments, outputs);
  return aggregate(request, request.parent, keys, std::move(outputs));
}

OperatorPtr select_distinct(const Request& request) {
  const std::vector<std::string> formulas = request.arguments.texts("formulas");
  if (formulas.empty()) {
    return aggregate(request, request.parent, request.parent->schema.names(), {});
  }
  auto view = std::make_unique<Projection>(
      request, formulas, Projection::Options{.keeps_parent_columns = false, .stores = false});
  OperatorPtr distinct = aggregate(request, view->table(), view->table()->schema.names(), {});
  return chain(std::move(view), std::move(distinct));
}

} // namespace

void declare_aggregations(OperationKinds& kinds) {
  kinds.push_back({"agg_by",
                   {{"aggs", Kind::Calls},
                    by,
                    {"preserve_empty", Kind::Flag, true, false},
                    {"initial_groups", Kind::Table, true}},
                   agg_by});
  kinds.push_back({"select_distinct", {{"formulas", Kind::Texts, true}}, select_distinct});
  for (const AggregationKind& kind : aggregation_kinds()) {
    std::vector<Parameter> parameters = own_parameters(kind);
    parameters.push_back(by);
    kinds.push_back({kind.name + "_by", parameters,
                     [&kind](const Request& request) { return aggregate_all(kind, request); }});
  }
}

} // namespace tickgraph
