#include <tickgraph/table.hpp>

// Each method only builds the operation's value; its declaration checks the arguments.

namespace tickgraph {
namespace {

using Named = Argument::Named;

Argument list_of(const std::vector<Aggregation>& aggs) {
  Argument::List list;
  for (const Aggregation& aggregation : aggs) {
    list.emplace_back(Named{{aggregation.name, aggregation.arguments}});
  }
  return list;
}

Argument list_of(const std::vector<SortDirection>& order) {
  Strings words;
  for (const SortDirection direction : order) {
    words.emplace_back(direction == SortDirection::Ascending ? "ascending" : "descending");
  }
  return words;
}

} // namespace

Table Table::where(const Strings& filters, const Params& params) const {
  return apply({"where", filters, params});
}

Table Table::select(const Strings& formulas, const Params& params) const {
  return apply({"select", formulas, params});
}

Table Table::update(const Strings& formulas, const Params& params) const {
  return apply({"update", formulas, params});
}

Table Table::view(const Strings& formulas, const Params& params) const {
  return apply({"view", formulas, params});
}

Table Table::update_view(const Strings& formulas, const Params& params) const {
  return apply({"update_view", formulas, params});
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
  return apply({"sort", Named{{"order_by", order_by}, {"order", list_of(order)}}});
}

Table Table::agg_by(const std::vector<Aggregation>& aggs, const Strings& by) const {
  return apply({"agg_by", Named{{"aggs", list_of(aggs)}, {"by", by}}});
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

Aggregation agg::count(const std::string& col) { return {"count", Value(col)}; }

Aggregation agg::sum(const Strings& cols) { return {"sum", cols}; }

Aggregation agg::avg(const Strings& cols) { return {"avg", cols}; }

Aggregation agg::var(const Strings& cols) { return {"var", cols}; }

Aggregation agg::std(const Strings& cols) { return {"std", cols}; }

Aggregation agg::min(const Strings& cols) { return {"min", cols}; }

Aggregation agg::max(const Strings& cols) { return {"max", cols}; }

Aggregation agg::first(const Strings& cols) { return {"first", cols}; }

Aggregation agg::last(const Strings& cols) { return {"last", cols}; }

Aggregation agg::weighted_sum(const std::string& wcol, const Strings& cols) {
  return {"weighted_sum", Named{{"wcol", Value(wcol)}, {"cols", cols}}};
}

Aggregation agg::weighted_avg(const std::string& wcol, const Strings& cols) {
  return {"weighted_avg", Named{{"wcol", Value(wcol)}, {"cols", cols}}};
}

} // namespace tickgraph
