#include "operators/window/functions.hpp"

#include "base/errors.hpp"
#include "operators/host_functions.hpp"
#include "operators/keys/sort_keys.hpp"
#include "operators/window/kernels.hpp"

#include <algorithm>

namespace tickgraph::window {
namespace {

using Kind = Parameter::Kind;
using Parameters = std::vector<Parameter>;

/// One of the `ops`, while it is turned into functions.
struct Op {
  const Request& request;
  const std::string& name;
  const Arguments& arguments;
  Functions& functions;
  Window window{};
  const TableData& parent = *request.parent;
};

/// One of the `cols` of an op.
struct Column {
  std::size_t index;
  Field source;
  std::string result;
};

struct OpKind {
  std::string name;
  Parameters parameters;
  std::function<void(Op&)> add;
};

Type wide_type(Type type) {
  return type.is_coded() ? type : type.is_floating() ? Type::Double : Type::Long;
}

/// The wide type for a function that only moves cells.
Type moved_type(Type type) { return type.is_coded() ? type : Type::Long; }

void require_number(const Field& field) {
  if (!field.type.is_number()) {
    fail(ErrorKind::TypeMismatch, "column '{}' is {}, but a number is needed", field.name,
         field.type.name());
  }
}

const TimeColumn& time_column(Op& op) {
  const std::size_t index = op.parent.schema.index_of(op.arguments.text("ts_col"));
  const Field& field = op.parent.schema[index];
  if (field.type != Type::Instant && field.type != Type::Long) {
    fail(ErrorKind::TypeMismatch,
         "the time column '{}' is {}, but must be an instant, or a long of nanoseconds", field.name,
         field.type.name());
  }
  std::optional<TimeColumn>& time = op.functions.time;
  if (time && time->index != index) {
    fail(ErrorKind::InvalidArgument,
         "one call takes one time column, but this has '{}' and '{}'; make two calls",
         time->field.name, field.name);
  }
  return time.emplace(TimeColumn{index, field});
}

Window window_by_ticks(const Op& op) {
  const std::int64_t rev = op.arguments.integer("rev_ticks");
  const std::int64_t fwd = op.arguments.integer("fwd_ticks");
  if (Time{rev} + fwd < 0) {
    fail(ErrorKind::InvalidArgument,
         "rev_ticks {} and fwd_ticks {} give a window that ends before it starts", rev, fwd);
  }
  // No group is this long, and positions can be added to it.
  constexpr std::int64_t far = std::int64_t{1} << 60;
  return {Window::Kind::Ticks, std::clamp(rev, -far, far) - 1, std::clamp(fwd, -far, far)};
}

Window window_by_time(Op& op) {
  time_column(op);
  const Duration rev = op.arguments.duration("rev_time");
  const Duration fwd = op.arguments.duration("fwd_time");
  if (Time{rev.count()} + fwd.count() < 0) {
    fail(ErrorKind::InvalidArgument,
         "rev_time {} and fwd_time {} give a window that ends before it starts",
         Value(rev).to_string(), Value(fwd).to_string());
  }
  return {Window::Kind::Time, rev.count(), fwd.count()};
}

KernelPtr kernel_for(const Op& op, Statistic statistic, Type input) {
  return op.window.kind == Window::Kind::Cumulative ? make_cumulative(statistic, input)
                                                    : make_rolling(statistic, input);
}

/// A function that reads `column` as `wide`.
Function function_of(const Op& op, const Column& column, Type wide, Type result, KernelPtr kernel) {
  return {{column.result, result},
          op.window,
          {Input::values(op.parent, column.index, wide)},
          std::move(kernel),
          fmt::format("{0} of column '{1}' does not fit the type {2}; cast the column first, as in "
                      "\"{1} = (double){1}\"",
                      op.name, column.source.name, result.name())};
}

Function arithmetic(const Op& op, const Column& column, Statistic statistic) {
  require_number(column.source);
  const bool as_double =
      statistic == Statistic::WeightedAverage ||
      (statistic == Statistic::Product && op.window.kind != Window::Kind::Cumulative);
  const Type wide = as_double ? Type::Double : wide_type(column.source.type);
  KernelPtr kernel = kernel_for(op, statistic, wide);
  const Type result = kernel->type();
  Function function = function_of(op, column, wide, result, std::move(kernel));
  if (statistic == Statistic::WeightedAverage) {
    const std::size_t weights = op.parent.schema.index_of(op.arguments.text("wcol"));
    require_number(op.parent.schema[weights]);
    function.inputs.push_back(Input::values(op.parent, weights, Type::Double));
  }
  return function;
}

Function statistic_of(const Op& op, const Column& column, Statistic statistic) {
  const Type type = column.source.type;
  switch (statistic) {
  case Statistic::Count:
    return {{column.result, Type::Long},
            op.window,
            {Input::presence(op.parent, column.index)},
            kernel_for(op, statistic, Type::Long)};
  case Statistic::Latest:
    return function_of(op, column, moved_type(type), type,
                       kernel_for(op, statistic, moved_type(type)));
  case Statistic::Least:
  case Statistic::Greatest:
    require_order(column.source);
    return function_of(op, column, wide_type(type), type,
                       kernel_for(op, statistic, wide_type(type)));
  default:
    return arithmetic(op, column, statistic);
  }
}

Function group_of(Op& op, const Column& column) {
  const Type type = column.source.type;
  return function_of(op, column, moved_type(type), Type::vector_of(type), make_rolling_group(type));
}

Function difference_of(Op& op, const Column& column) {
  const Type type = column.source.type;
  if (type != Type::Instant && type != Type::Duration) {
    require_number(column.source);
  }
  const auto first = static_cast<FirstDifference>(op.arguments.choice(
      "delta_control", {"null_dominates", "value_dominates", "zero_dominates"}));
  const Type result = type == Type::Instant ? Type::Long : type;
  op.window = {Window::Kind::Ticks, 1, 0};
  return function_of(op, column, wide_type(type), result, make_difference(result, first));
}

Function exponential_of(Op& op, const Column& column, Decay::Kind kind, bool by_time) {
  require_number(column.source);
  const char* const length_name = by_time ? "decay_time" : "decay_ticks";
  const double length = by_time ? static_cast<double>(op.arguments.integer(length_name))
                                : op.arguments.number(length_name);
  if (!(length > 0)) {
    fail(ErrorKind::InvalidArgument, "{} must be above 0, but is {}", length_name,
         op.arguments.value(length_name).to_string());
  }
  const Parameters controls{{"on_null", Kind::Text, true, "skip"},
                            {"on_nan", Kind::Text, true, "skip"}};
  const Arguments control(controls, op.arguments.get("op_control"));
  const Decay decay{
      kind, length, by_time ? std::optional(time_column(op)) : std::nullopt,
      static_cast<Decay::OnBadData>(control.choice("on_null", {"skip", "reset", "throw"})),
      static_cast<Decay::OnBadData>(control.choice("on_nan", {"skip", "reset", "throw", "poison"})),
      column.source.name,
      // As in Deephaven, where such a row counts only in a column of integers.
      column.source.type.is_floating() && kind != Decay::Kind::Deviation};
  Function function = function_of(op, column, Type::Double, Type::Double, make_exponential(decay));
  if (decay.time) {
    function.inputs.push_back(Input::values(op.parent, decay.time->index, Type::Long));
  }
  return function;
}

void add_count_where(Op& op) {
  std::vector<BoundFormula> filters;
  for (const std::string& text : op.arguments.texts("filters")) {
    const Formula filter = Formula::filter(
        text, {op.parent.schema, op.request.params, op.request.environment->functions->registry()});
    if (!filters.emplace_back(filter, op.parent.columns, op.parent, 0).is_pure()) {
      fail(ErrorKind::InvalidArgument,
           "\"{}\" would give other values on every read; store it with update first", text);
    }
  }
  op.functions.list.push_back({{op.arguments.text("col"), Type::Long},
                               op.window,
                               {Input::passing(std::move(filters))},
                               kernel_for(op, Statistic::Count, Type::Long)});
}

/// The `add` of an op that gives a function for each of its `cols`.
std::function<void(Op&)> per_column(const std::function<Function(Op&, const Column&)>& make) {
  return [make](Op& op) {
    for (const std::string& text : op.arguments.texts("cols")) {
      const ColumnPair pair = ColumnPair::parse(text);
      const std::size_t index = op.parent.schema.index_of(pair.source);
      op.functions.list.push_back(make(op, {index, op.parent.schema[index], pair.result}));
    }
  };
}

std::function<void(Op&)> per_column(Statistic statistic) {
  return per_column(
      [statistic](Op& op, const Column& column) { return statistic_of(op, column, statistic); });
}

Parameters joined(Parameters first, const Parameters& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<OpKind> make_op_kinds() {
  const Parameter ts_col{"ts_col", Kind::Text};
  const Parameter cols{"cols", Kind::Texts};
  const Parameters filtering{{"col", Kind::Text}, {"filters", Kind::Texts}};
  std::vector<OpKind> kinds{
      {"cum_sum", {cols}, per_column(Statistic::Sum)},
      {"cum_prod", {cols}, per_column(Statistic::Product)},
      {"cum_min", {cols}, per_column(Statistic::Least)},
      {"cum_max", {cols}, per_column(Statistic::Greatest)},
      {"cum_count_where", filtering, add_count_where},
      {"forward_fill", {cols}, per_column(Statistic::Latest)},
      {"delta",
       {cols, {"delta_control", Kind::Text, true, "null_dominates"}},
       per_column(difference_of)},
  };

  const auto exponential = [&](const std::string& name, Decay::Kind kind) {
    const Parameter control{"op_control", Kind::Named, true};
    const auto add = [kind](bool by_time) {
      return per_column(
          [=](Op& op, const Column& column) { return exponential_of(op, column, kind, by_time); });
    };
    kinds.push_back({name + "_tick", {{"decay_ticks", Kind::Number}, cols, control}, add(false)});
    kinds.push_back(
        {name + "_time", {ts_col, {"decay_time", Kind::Duration}, cols, control}, add(true)});
  };
  exponential("ema", Decay::Kind::Average);
  exponential("ems", Decay::Kind::Sum);
  exponential("emmin", Decay::Kind::Least);
  exponential("emmax", Decay::Kind::Greatest);
  exponential("emstd", Decay::Kind::Deviation);

  const auto rolling = [&](const std::string& name, const Parameters& own,
                           const std::function<void(Op&)>& add) {
    kinds.push_back(
        {"rolling_" + name + "_tick",
         joined(own, {{"rev_ticks", Kind::Integer}, {"fwd_ticks", Kind::Integer, true, 0}}),
         [add](Op& op) {
           op.window = window_by_ticks(op);
           add(op);
         }});
    kinds.push_back(
        {"rolling_" + name + "_time",
         joined(joined({ts_col}, own),
                {{"rev_time", Kind::Duration}, {"fwd_time", Kind::Duration, true, Duration()}}),
         [add](Op& op) {
           op.window = window_by_time(op);
           add(op);
         }});
  };
  rolling("sum", {cols}, per_column(Statistic::Sum));
  rolling("prod", {cols}, per_column(Statistic::Product));
  rolling("avg", {cols}, per_column(Statistic::Average));
  rolling("std", {cols}, per_column(Statistic::Deviation));
  rolling("min", {cols}, per_column(Statistic::Least));
  rolling("max", {cols}, per_column(Statistic::Greatest));
  rolling("count", {cols}, per_column(Statistic::Count));
  rolling("group", {cols}, per_column(group_of));
  rolling("wavg", {{"wcol", Kind::Text}, cols}, per_column(Statistic::WeightedAverage));
  rolling("count_where", filtering, add_count_where);
  return kinds;
}

} // namespace

Functions parse_functions(const Request& request) {
  static const std::vector<OpKind> kinds = make_op_kinds();
  Functions functions;
  for (const Call& call : request.arguments.calls("ops")) {
    const OpKind& kind = find_by_name(kinds, call.name, "update_by operation");
    try {
      const Arguments arguments(kind.parameters, call.arguments);
      Op op{request, kind.name, arguments, functions};
      kind.add(op);
    } catch (const Error& error) {
      throw with_context(call.name, error);
    }
  }
  if (functions.list.empty()) {
    fail(ErrorKind::InvalidArgument, "ops gives no column");
  }
  return functions;
}

} // namespace tickgraph::window
