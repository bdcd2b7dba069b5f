#include <tickgraph/error.hpp>
#include <tickgraph/table.hpp>

#include <array>

// Each method only builds the operation's value; its declaration checks the arguments.

namespace tickgraph {
namespace {

using Named = Argument::Named;

Argument argument_of(const std::vector<SortDirection>& order) {
  Strings words;
  for (const SortDirection direction : order) {
    words.emplace_back(direction == SortDirection::Ascending ? "ascending" : "descending");
  }
  return words;
}

Argument argument_of(NaturalJoinType type) {
  constexpr std::array words{"error_on_duplicate", "first_match", "last_match",
                             "exactly_one_match"};
  return Value(words.at(static_cast<std::size_t>(type)));
}

/// Applies an operation to the first of `tables`, with the others as one more argument.
Table apply_to_all(const std::string& name, const std::vector<Table>& tables, Named arguments) {
  if (tables.empty()) {
    throw Error(ErrorKind::InvalidArgument, name + ": it needs at least one table");
  }
  arguments.emplace_back("tables", Argument::List(tables.begin() + 1, tables.end()));
  return tables[0].apply({name, std::move(arguments)});
}

} // namespace

Table Table::where(const Expressions& filters, const Params& params) const {
  return apply({"where", filters.argument(), params});
}

Table Table::select(const Expressions& formulas, const Params& params) const {
  return apply({"select", formulas.argument(), params});
}

Table Table::update(const Expressions& formulas, const Params& params) const {
  return apply({"update", formulas.argument(), params});
}

Table Table::view(const Expressions& formulas, const Params& params) const {
  return apply({"view", formulas.argument(), params});
}

Table Table::update_view(const Expressions& formulas, const Params& params) const {
  return apply({"update_view", formulas.argument(), params});
}

Table Table::select_distinct(const Strings& formulas, const Params& params) const {
  return apply({"select_distinct", formulas, params});
}

Table Table::drop_columns(const Strings& cols) const { return apply({"drop_columns", cols}); }

Table Table::rename_columns(const Strings& cols) const { return apply({"rename_columns", cols}); }

Table Table::move_columns_up(const Strings& cols) const { return apply({"move_columns_up", cols}); }

Table Table::move_columns_down(const Strings& cols) const {
  return apply({"move_columns_down", cols});
}

Table Table::sort_descending(const Strings& order_by) const {
  return apply({"sort_descending", order_by});
}

Table Table::sum_by(const Strings& by) const { return apply({"sum_by", by}); }

Table Table::avg_by(const Strings& by) const { return apply({"avg_by", by}); }

Table Table::var_by(const Strings& by) const { return apply({"var_by", by}); }

Table Table::std_by(const Strings& by) const { return apply({"std_by", by}); }

Table Table::min_by(const Strings& by) const { return apply({"min_by", by}); }

Table Table::max_by(const Strings& by) const { return apply({"max_by", by}); }

Table Table::first_by(const Strings& by) const { return apply({"first_by", by}); }

Table Table::last_by(const Strings& by) const { return apply({"last_by", by}); }

Table Table::head(std::int64_t num_rows) const { return apply({"head", Value(num_rows)}); }

Table Table::tail(std::int64_t num_rows) const { return apply({"tail", Value(num_rows)}); }

Table Table::slice(std::int64_t start, std::int64_t stop) const {
  return apply({"slice", Named{{"start", Value(start)}, {"stop", Value(stop)}}});
}

Table Table::move_columns(std::int64_t idx, const Strings& cols) const {
  return apply({"move_columns", Named{{"idx", Value(idx)}, {"cols", cols}}});
}

Table Table::sort(const Strings& order_by, const std::vector<SortDirection>& order) const {
  return apply({"sort", Named{{"order_by", order_by}, {"order", argument_of(order)}}});
}

Table Table::agg_by(const std::vector<Aggregation>& aggs, const Strings& by) const {
  return agg_by(aggs, by, {});
}

Table Table::count_by(const std::string& col, const Strings& by) const {
  return apply({"count_by", Named{{"col", Value(col)}, {"by", by}}});
}

Table Table::weighted_sum_by(const std::string& wcol, const Strings& by) const {
  return apply({"weighted_sum_by", Named{{"wcol", Value(wcol)}, {"by", by}}});
}

Table Table::weighted_avg_by(const std::string& wcol, const Strings& by) const {
  return apply({"weighted_avg_by", Named{{"wcol", Value(wcol)}, {"by", by}}});
}

Table Table::where_one_of(const Strings& filters, const Params& params) const {
  return apply({"where_one_of", filters, params});
}

Table Table::where_in(const Table& filter_table, const Strings& cols) const {
  return apply({"where_in", Named{{"filter_table", filter_table}, {"cols", cols}}});
}

Table Table::where_not_in(const Table& filter_table, const Strings& cols) const {
  return apply({"where_not_in", Named{{"filter_table", filter_table}, {"cols", cols}}});
}

Table Table::lazy_update(const Strings& formulas, const Params& params) const {
  return apply({"lazy_update", formulas, params});
}

Table Table::head_pct(double pct) const { return apply({"head_pct", Value(pct)}); }

Table Table::tail_pct(double pct) const { return apply({"tail_pct", Value(pct)}); }

Table Table::slice_pct(double start_pct, double end_pct) const {
  return apply({"slice_pct", Named{{"start_pct", Value(start_pct)}, {"end_pct", Value(end_pct)}}});
}

Table Table::reverse() const { return apply({"reverse"}); }

Table Table::flatten() const { return apply({"flatten"}); }

Table Table::abs_sum_by(const Strings& by) const { return apply({"abs_sum_by", by}); }

Table Table::median_by(const Strings& by) const { return apply({"median_by", by}); }

Table Table::group_by(const Strings& by) const { return apply({"group_by", by}); }

Table Table::head_by(std::int64_t num_rows, const Strings& by) const {
  return apply({"head_by", Named{{"num_rows", Value(num_rows)}, {"by", by}}});
}

Table Table::tail_by(std::int64_t num_rows, const Strings& by) const {
  return apply({"tail_by", Named{{"num_rows", Value(num_rows)}, {"by", by}}});
}

Table Table::ungroup(const Strings& cols, bool null_fill) const {
  return apply({"ungroup", Named{{"cols", cols}, {"null_fill", Value(null_fill)}}});
}

Table Table::update_by(const std::vector<UpdateByOperation>& ops, const Strings& by,
                       const Params& params) const {
  return apply({"update_by", Named{{"ops", ops}, {"by", by}}, params});
}

Table Table::natural_join(const Table& table, const Strings& on, const Strings& joins,
                          NaturalJoinType type) const {
  return apply(
      {"natural_join",
       Named{{"table", table}, {"on", on}, {"joins", joins}, {"type", argument_of(type)}}});
}

Table Table::exact_join(const Table& table, const Strings& on, const Strings& joins) const {
  return apply({"exact_join", Named{{"table", table}, {"on", on}, {"joins", joins}}});
}

Table Table::join(const Table& table, const Strings& on, const Strings& joins,
                  std::int64_t reserve_bits) const {
  return apply({"join", Named{{"table", table},
                              {"on", on},
                              {"joins", joins},
                              {"reserve_bits", Value(reserve_bits)}}});
}

Table Table::left_outer_join(const Table& r_table, const Strings& on, const Strings& joins,
                             std::int64_t reserve_bits) const {
  return apply({"left_outer_join", Named{{"r_table", r_table},
                                         {"on", on},
                                         {"joins", joins},
                                         {"reserve_bits", Value(reserve_bits)}}});
}

Table Table::full_outer_join(const Table& r_table, const Strings& on, const Strings& joins) const {
  return apply({"full_outer_join", Named{{"r_table", r_table}, {"on", on}, {"joins", joins}}});
}

Table Table::aj(const Table& table, const Strings& on, const Strings& joins) const {
  return apply({"aj", Named{{"table", table}, {"on", on}, {"joins", joins}}});
}

Table Table::raj(const Table& table, const Strings& on, const Strings& joins) const {
  return apply({"raj", Named{{"table", table}, {"on", on}, {"joins", joins}}});
}

Table Table::blink_to_append_only() const { return apply({"blink_to_append_only"}); }

Table Table::add_only_to_blink() const { return apply({"add_only_to_blink"}); }

Table Table::remove_blink() const { return apply({"remove_blink"}); }

Table Table::ring_table(std::int64_t capacity, bool initialize) const {
  return apply(
      {"ring_table", Named{{"capacity", Value(capacity)}, {"initialize", Value(initialize)}}});
}

Table Table::keep_last(const std::string& ts_col, Duration duration) const {
  return apply({"keep_last", Named{{"ts_col", Value(ts_col)}, {"duration", Value(duration)}}});
}

Table Table::agg_by(const std::vector<Aggregation>& aggs, const Strings& by,
                    const AggByOptions& options) const {
  const Argument groups = options.initial_groups ? Argument(*options.initial_groups) : Argument();
  return apply({"agg_by",
                Named{{"aggs", aggs},
                      {"by", by},
                      {"preserve_empty", Value(options.preserve_empty)},
                      {"initial_groups", groups}},
                options.params});
}

Table Table::agg_all_by(const Aggregation& agg, const Strings& by, const Params& params) const {
  return apply({"agg_all_by", Named{{"agg", std::vector{agg}}, {"by", by}}, params});
}

Table Table::snapshot_when(const Table& trigger_table, const SnapshotWhenOptions& options) const {
  return apply({"snapshot_when", Named{{"trigger_table", trigger_table},
                                       {"stamp_cols", options.stamp_cols},
                                       {"initial", Value(options.initial)},
                                       {"incremental", Value(options.incremental)},
                                       {"history", Value(options.history)}}});
}

Table merge(const std::vector<Table>& tables) { return apply_to_all("merge", tables, {}); }

Table merge_sorted(const std::vector<Table>& tables, const Strings& order_by,
                   const std::vector<SortDirection>& order) {
  return apply_to_all("merge_sorted", tables,
                      {{"order_by", order_by}, {"order", argument_of(order)}});
}

} // namespace tickgraph
