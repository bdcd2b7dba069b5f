#include "base/errors.hpp"
#include "operators/aggregate/aggregate.hpp"
#include "operators/aggregate/group_columns.hpp"
#include "operators/chain.hpp"
#include "operators/host_functions.hpp"
#include "operators/select/projection.hpp"

#include <algorithm>
#include <cmath>

namespace tickgraph {
namespace {

using Pairs = std::vector<ColumnPair>;
using Kind = Parameter::Kind;

constexpr Parameter by{"by", Kind::Texts, true};
constexpr Parameter col{"col", Kind::Text};
constexpr Parameter cols{"cols", Kind::Texts, true};
constexpr Parameter wcol{"wcol", Kind::Text};

/// The columns of one aggregated table, as its aggregations add them.
class Plan {
public:
  explicit Plan(const Request& request)
      : request_(request), keys_(parent().schema.indexes_of(request.arguments.texts("by"))) {
    for (const Field& key : parent().schema.fields_at(keys_)) {
      shown_.push_back({key.name, {key.name}});
    }
  }

  [[nodiscard]] const TableData& parent() const { return *request_.parent; }
  [[nodiscard]] const std::vector<std::size_t>& keys() const { return keys_; }
  [[nodiscard]] bool is_key(std::size_t column) const {
    return std::ranges::find(keys_, column) != keys_.end();
  }

  void add(AggregateOutput output) {
    for (const std::string& name : output.names) {
      shown_.push_back({name, {name}});
    }
    outputs_.push_back(std::move(output));
  }

  void add_group(const ColumnPair& pair) {
    shown_.push_back({pair.result, {grouped(parent().schema.index_of(pair.source))}});
  }

  /// `alias`, if given, is a further name in the formula for the vector of a column.
  void add_formula(const std::string& text, const std::optional<ColumnPair>& alias) {
    std::vector<Field> fields;
    std::vector<std::size_t> columns;
    if (alias) {
      columns.push_back(parent().schema.index_of(alias->source));
      fields.push_back({alias->result, Type::vector_of(parent().schema[columns[0]].type)});
    }
    for (std::size_t column = 0; column < parent().schema.size(); ++column) {
      const Field& field = parent().schema[column];
      columns.push_back(column);
      fields.push_back({field.name, is_key(column) ? field.type : Type::vector_of(field.type)});
    }
    const Formula formula = Formula::column(text, scope_of(fields));
    if (formula.uses().positions || formula.uses().row_keys) {
      fail(ErrorKind::InvalidArgument,
           "\"{}\" uses i, ii or k, but a group is not a row of the table", text);
    }
    GroupColumn shown{formula.name(), {}, formula};
    for (const std::size_t index : formula.columns()) {
      shown.sources.push_back(fields[index].type.is_vector() ? grouped(columns[index])
                                                             : fields[index].name);
    }
    shown_.push_back(std::move(shown));
    has_formulas_ = true;
  }

  [[nodiscard]] BoundFormula filter(const std::string& text) const {
    BoundFormula filter(Formula::filter(text, scope_of(parent().schema)), parent().columns,
                        parent(), 0);
    if (!filter.is_pure()) {
      fail(ErrorKind::InvalidArgument,
           "\"{}\" would give other values on every read; store it with update, and count by that "
           "column",
           text);
    }
    return filter;
  }

  OperatorPtr finish(bool preserves_empty = false, TablePtr initial_groups = nullptr) {
    const bool is_plain = grouped_.names.empty() && !has_formulas_;
    if (!grouped_.names.empty()) {
      grouped_.aggregator = make_members(parent(), grouped_.picked_columns);
      outputs_.push_back(std::move(grouped_));
    }
    OperatorPtr aggregate = std::make_unique<Aggregate>(
        request_.environment, request_.parent,
        Grouping{keys_, preserves_empty, std::move(initial_groups)}, std::move(outputs_));
    if (is_plain) {
      return aggregate;
    }
    OperatorPtr columns = make_group_columns(request_, *aggregate->table(), shown_);
    return chain(std::move(aggregate), std::move(columns));
  }

private:
  [[nodiscard]] FormulaScope scope_of(std::span<const Field> fields) const {
    return {fields, request_.params, request_.environment->functions->registry()};
  }

  /// The name, which no result shows, of a column's vectors. All of them share the groups' rows.
  std::string grouped(std::size_t column) {
    std::string name = fmt::format("the vectors of column {}", column);
    if (std::ranges::find(grouped_.names, name) == grouped_.names.end()) {
      grouped_.names.push_back(name);
      grouped_.picked_columns.push_back(column);
    }
    return name;
  }

  const Request& request_;
  std::vector<std::size_t> keys_;
  std::vector<AggregateOutput> outputs_;
  AggregateOutput grouped_;
  std::vector<GroupColumn> shown_;
  bool has_formulas_ = false;
};

using Add = std::function<void(Plan&, const Pairs&, const Arguments&)>;

struct AggregationKind {
  std::string name;
  std::vector<Parameter> parameters;
  Add add;

  [[nodiscard]] bool takes(std::string_view parameter) const {
    return std::ranges::find(parameters, parameter, &Parameter::name) != parameters.end();
  }
};

Add per_column(
    const std::function<AggregatorPtr(const TableData&, std::size_t, const Arguments&)>& make) {
  return [make](Plan& plan, const Pairs& pairs, const Arguments& arguments) {
    for (const ColumnPair& pair : pairs) {
      plan.add({make(plan.parent(), plan.parent().schema.index_of(pair.source), arguments),
                {pair.result}});
    }
  };
}

Add statistic(Statistic which) {
  return per_column([which](const TableData& parent, std::size_t column, const Arguments&) {
    return make_statistic(which, parent, column);
  });
}

Add weighted(Statistic which) {
  return per_column(
      [which](const TableData& parent, std::size_t column, const Arguments& arguments) {
        return make_weighted(which, parent, column, parent.schema.index_of(arguments.text("wcol")));
      });
}

Add extreme(Extreme which) {
  return per_column([which](const TableData& parent, std::size_t column, const Arguments&) {
    return make_extreme(which, parent, column);
  });
}

Add picked_row(Extreme which, bool sorts) {
  return [which, sorts](Plan& plan, const Pairs& pairs, const Arguments& arguments) {
    const TableData& parent = plan.parent();
    if (sorts && arguments.texts("order_by").empty()) {
      fail(ErrorKind::InvalidArgument, "order_by names no column");
    }
    AggregateOutput output{
        sorts ? make_sorted_picker(which, parent,
                                   parent.schema.indexes_of(arguments.texts("order_by")))
              : make_row_picker(which, parent),
        {}};
    for (const ColumnPair& pair : pairs) {
      output.names.push_back(pair.result);
      output.picked_columns.push_back(parent.schema.index_of(pair.source));
    }
    if (!pairs.empty()) {
      plan.add(std::move(output));
    }
  };
}

Add percentile(bool is_median) {
  return per_column(
      [is_median](const TableData& parent, std::size_t column, const Arguments& arguments) {
        const double share = is_median ? 0.5 : arguments.number("percentile");
        if (std::isnan(share) || share < 0 || share > 1) {
          fail(ErrorKind::InvalidArgument, "the percentile is {}, but must be from 0 to 1", share);
        }
        return make_percentile(parent, column, share, arguments.flag("average_evenly_divided"));
      });
}

Add distinct(AggregatorPtr (*make)(const TableData&, std::size_t, bool), const char* flag) {
  return per_column([=](const TableData& parent, std::size_t column, const Arguments& arguments) {
    return make(parent, column, arguments.flag(flag));
  });
}

AggregatorPtr unique(const TableData& parent, std::size_t column, const Arguments& arguments) {
  return make_unique_value(parent, column, arguments.flag("include_nulls"),
                           arguments.value("non_unique_sentinel"));
}

Add count(bool filters) {
  return [filters](Plan& plan, const Pairs&, const Arguments& arguments) {
    check_column_name(arguments.text("col"));
    std::vector<BoundFormula> bound;
    if (filters) {
      std::ranges::transform(arguments.texts("filters"), std::back_inserter(bound),
                             [&](const std::string& text) { return plan.filter(text); });
    }
    plan.add({make_count(std::move(bound)), {arguments.text("col")}});
  };
}

void add_groups(Plan& plan, const Pairs& pairs, const Arguments& /*arguments*/) {
  for (const ColumnPair& pair : pairs) {
    plan.add_group(pair);
  }
}

void add_formulas(Plan& plan, const Pairs& pairs, const Arguments& arguments) {
  const std::string& formula = arguments.text("formula");
  if (!arguments.has("formula_param")) {
    if (!pairs.empty()) {
      fail(ErrorKind::InvalidArgument,
           "a formula for each column needs a formula_param to stand for it");
    }
    plan.add_formula(formula, std::nullopt);
  }
  for (const ColumnPair& pair : pairs) {
    plan.add_formula(pair.result + " = " + formula,
                     ColumnPair{arguments.text("formula_param"), pair.source});
  }
}

const AggregationKind& find_aggregation(std::string_view name) {
  const auto flag = [](const char* called, bool fallback) {
    return Parameter{called, Kind::Flag, true, fallback};
  };
  constexpr Parameter order_by{"order_by", Kind::Texts};
  static const std::vector<AggregationKind> kinds = {
      {"count", {col}, count(false)},
      {"count_where", {col, {"filters", Kind::Texts}}, count(true)},
      {"sum", {cols}, statistic(Statistic::Sum)},
      {"abs_sum", {cols}, statistic(Statistic::AbsoluteSum)},
      {"avg", {cols}, statistic(Statistic::Average)},
      {"var", {cols}, statistic(Statistic::Variance)},
      {"std", {cols}, statistic(Statistic::Deviation)},
      {"min", {cols}, extreme(Extreme::Least)},
      {"max", {cols}, extreme(Extreme::Greatest)},
      {"first", {cols}, picked_row(Extreme::Least, false)},
      {"last", {cols}, picked_row(Extreme::Greatest, false)},
      {"sorted_first", {order_by, cols}, picked_row(Extreme::Least, true)},
      {"sorted_last", {order_by, cols}, picked_row(Extreme::Greatest, true)},
      {"weighted_sum", {wcol, cols}, weighted(Statistic::Sum)},
      {"weighted_avg", {wcol, cols}, weighted(Statistic::Average)},
      {"median", {cols, flag("average_evenly_divided", true)}, percentile(true)},
      {"pct",
       {{"percentile", Kind::Number}, cols, flag("average_evenly_divided", false)},
       percentile(false)},
      {"count_distinct",
       {cols, flag("count_nulls", false)},
       distinct(make_distinct_count, "count_nulls")},
      {"distinct", {cols, flag("include_nulls", false)}, distinct(make_distinct, "include_nulls")},
      {"unique",
       {cols, flag("include_nulls", false), {"non_unique_sentinel", Kind::Scalar, true}},
       per_column(unique)},
      {"group", {cols}, add_groups},
      {"formula",
       {{"formula", Kind::Text}, {"formula_param", Kind::Text, true}, cols},
       add_formulas},
  };
  return find_by_name(kinds, name, "aggregation");
}

/// Whether the aggregation works column by column.
bool needs_columns(const AggregationKind& kind, const Arguments& arguments) {
  return kind.takes("cols") && (!kind.takes("formula_param") || arguments.has("formula_param"));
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
  const std::vector<Call> calls = request.arguments.calls("aggs");
  if (calls.empty()) {
    fail(ErrorKind::InvalidArgument,
         "aggs gives no column; for the keys alone use select_distinct");
  }
  Plan plan(request);
  for (const Call& call : calls) {
    const AggregationKind& kind = find_aggregation(call.name);
    try {
      const Arguments arguments(kind.parameters, call.arguments);
      Pairs pairs;
      if (kind.takes("cols")) {
        std::ranges::transform(arguments.texts("cols"), std::back_inserter(pairs),
                               ColumnPair::parse);
      }
      if (pairs.empty() && needs_columns(kind, arguments)) {
        fail(ErrorKind::InvalidArgument, "cols names no column; for all of them use agg_all_by");
      }
      kind.add(plan, pairs, arguments);
    } catch (const Error& error) {
      throw with_context(call.name, error);
    }
  }
  return plan.finish(request.arguments.flag("preserve_empty"),
                     initial_groups(request, plan.keys()));
}

/// Aggregates every column that is not a key or the weight.
OperatorPtr aggregate_all(const Request& request, const AggregationKind& kind,
                          const Arguments& arguments) {
  Plan plan(request);
  const Schema& schema = request.parent->schema;
  const std::size_t weights =
      kind.takes("wcol") ? schema.index_of(arguments.text("wcol")) : schema.size();
  Pairs pairs;
  for (std::size_t column = 0; column < schema.size(); ++column) {
    if (!plan.is_key(column) && column != weights) {
      pairs.push_back({schema[column].name, schema[column].name});
    }
  }
  kind.add(plan, pairs, arguments);
  return plan.finish();
}

OperatorPtr agg_all_by(const Request& request) {
  const std::vector<Call> calls = request.arguments.calls("agg");
  if (calls.size() != 1) {
    fail(ErrorKind::InvalidArgument, "it takes one aggregation, not {}; for several use agg_by",
         calls.size());
  }
  const AggregationKind& kind = find_aggregation(calls[0].name);
  const Arguments arguments(kind.parameters, calls[0].arguments);
  if (!needs_columns(kind, arguments) || !arguments.texts("cols").empty()) {
    fail(ErrorKind::InvalidArgument,
         "this {} names its own columns, so it cannot take them all; use agg_by", kind.name);
  }
  return aggregate_all(request, kind, arguments);
}

/// `<name>_by`, which passes on the one argument, if any, that its aggregation requires.
OperationKind shorthand(const AggregationKind& kind) {
  const Parameter& own = kind.parameters[0];
  return {kind.name + "_by", own.optional ? std::vector{by} : std::vector{own, by},
          [&kind, &own](const Request& request) {
            const Argument given = own.optional ? Argument() : request.arguments.get(own.name);
            return aggregate_all(request, kind, Arguments(kind.parameters, given));
          }};
}

OperatorPtr distinct_rows(const Request& request, const TablePtr& table) {
  return std::make_unique<Aggregate>(request.environment, table,
                                     Grouping{table->schema.indexes_of(table->schema.names())},
                                     std::vector<AggregateOutput>());
}

OperatorPtr select_distinct(const Request& request) {
  const std::vector<std::string> formulas = request.arguments.texts("formulas");
  if (formulas.empty()) {
    return distinct_rows(request, request.parent);
  }
  auto view = std::make_unique<Projection>(
      request, formulas, Projection::Options{.keeps_parent_columns = false, .stores = false});
  OperatorPtr rows = distinct_rows(request, view->table());
  return chain(std::move(view), std::move(rows));
}

} // namespace

void declare_aggregations(OperationKinds& kinds) {
  kinds.push_back({"agg_by",
                   {{"aggs", Kind::Calls},
                    by,
                    {"preserve_empty", Kind::Flag, true, false},
                    {"initial_groups", Kind::Table, true}},
                   agg_by});
  kinds.push_back({"agg_all_by", {{"agg", Kind::Calls}, by}, agg_all_by});
  kinds.push_back({"select_distinct", {{"formulas", Kind::Texts, true}}, select_distinct});
  for (const char* name : {"count", "sum", "abs_sum", "avg", "var", "std", "min", "max", "first",
                           "last", "weighted_sum", "weighted_avg", "median", "group"}) {
    kinds.push_back(shorthand(find_aggregation(name)));
  }
}

} // namespace tickgraph
