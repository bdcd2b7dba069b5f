#include "tests/harness/folds.hpp"
#include "tests/harness/steps.hpp"

#include <algorithm>

namespace tickgraph::harness {
namespace {

using Group = std::vector<const Row*>;

/// Aggregates from scratch, remembering only the order of the groups and the rows of a blink table.
class NaiveAggregation {
public:
  /// An aggregation with no `cols` takes all the columns that are not keys or its weight.
  NaiveAggregation(std::vector<Agg> aggs, Strings by)
      : aggs_(std::move(aggs)), by_(std::move(by)) {}

  Frame operator()(const Frame& input) {
    if (input.traits.blink) {
      history_.insert(history_.end(), input.rows.begin(), input.rows.end());
    }
    const std::vector<std::size_t> key_columns = indexes_of(input.schema, by_);
    const std::vector<Group> groups =
        regroup(input.traits.blink ? history_ : input.rows, key_columns);

    Frame result{.rows = order_};
    // A group of zeros may show either.
    result.slack.assign(order_.size(), std::vector<Slack>(by_.size(), 0));
    std::vector<Field> fields;
    fields.reserve(key_columns.size());
    for (const std::size_t column : key_columns) {
      fields.push_back(input.schema[column]);
    }
    for (const Agg& agg : aggs_) {
      for (const std::string& assignment : columns_of(agg, input.schema)) {
        fields.push_back(add_output(agg, assignment, input.schema, groups, result));
      }
    }
    result.schema = fields;
    return result;
  }

private:
  /// Groups that still have rows keep their order, and new ones follow in row order.
  std::vector<Group> regroup(const std::vector<Row>& rows,
                             const std::vector<std::size_t>& key_columns) {
    std::map<Row, Group, RowLess> by_key;
    for (const Row& key : order_) {
      by_key[key];
    }
    for (const Row& row : rows) {
      const auto [entry, is_new] = by_key.try_emplace(pick(row, key_columns));
      entry->second.push_back(&row);
      if (is_new) {
        order_.push_back(entry->first);
      }
    }
    std::erase_if(order_, [&](const Row& key) { return by_key[key].empty(); });
    std::vector<Group> groups;
    groups.reserve(order_.size());
    for (const Row& key : order_) {
      groups.push_back(std::move(by_key[key]));
    }
    return groups;
  }

  [[nodiscard]] Strings columns_of(const Agg& agg, const Schema& schema) const {
    if (!agg.cols.empty()) {
      return agg.cols;
    }
    std::vector<std::string> names = schema.names();
    std::erase_if(names, [&](const std::string& name) {
      return name == agg.weight || std::ranges::find(by_, name) != by_.end();
    });
    return names;
  }

  static Field add_output(const Agg& agg, const std::string& assignment, const Schema& schema,
                          const std::vector<Group>& groups, Frame& result) {
    const auto [name, source] = sides_of(assignment);
    const std::size_t column = agg.name == "count" ? 0 : schema.index_of(source);
    const std::optional<std::size_t> weight = schema.find(agg.weight);
    const Value one = 1;
    for (std::size_t group = 0; group < groups.size(); ++group) {
      std::vector<Term> terms;
      terms.reserve(groups[group].size());
      for (const Row* row : groups[group]) {
        terms.push_back({&(*row)[column], weight ? &(*row)[*weight] : &one});
      }
      Expected expected = fold(agg.name, terms);
      result.rows[group].push_back(std::move(expected.value));
      result.slack[group].push_back(expected.slack);
    }
    return {name,
            result_type(agg.name, schema[column].type, weight ? schema[*weight].type : one.type())};
  }

  std::vector<Agg> aggs_;
  Strings by_;
  std::vector<Row> order_;
  std::vector<Row> history_;
};

struct Methods {
  Aggregation (*aggregation)(const Strings&);
  Table (Table::*shorthand)(const Strings&) const;
};

const Methods& unweighted(const std::string& name) {
  static const std::map<std::string, Methods> methods{
      {"sum", {agg::sum, &Table::sum_by}},       {"avg", {agg::avg, &Table::avg_by}},
      {"var", {agg::var, &Table::var_by}},       {"std", {agg::std, &Table::std_by}},
      {"min", {agg::min, &Table::min_by}},       {"max", {agg::max, &Table::max_by}},
      {"first", {agg::first, &Table::first_by}}, {"last", {agg::last, &Table::last_by}}};
  return methods.at(name);
}

Aggregation real(const Agg& agg) {
  if (agg.name == "count") {
    return agg::count(agg.cols.at(0));
  }
  if (agg.weight.empty()) {
    return unweighted(agg.name).aggregation(agg.cols);
  }
  return (agg.name == "weighted_sum" ? agg::weighted_sum : agg::weighted_avg)(agg.weight, agg.cols);
}

} // namespace

Step agg_by(const std::vector<Agg>& aggs, const Strings& by) {
  std::vector<Aggregation> aggregations;
  Strings label;
  for (const Agg& agg : aggs) {
    aggregations.push_back(real(agg));
    label.push_back(agg.name);
  }
  label.push_back(call("by", by));
  return unary(
      call("agg_by", label), [=](const Table& table) { return table.agg_by(aggregations, by); },
      NaiveAggregation(aggs, by));
}

Step all_by(const std::string& name, const Strings& by, const std::string& weight) {
  return unary(
      call(name + "_by", by),
      [=](const Table& table) {
        if (weight.empty()) {
          return (table.*unweighted(name).shorthand)(by);
        }
        return name == "weighted_sum" ? table.weighted_sum_by(weight, by)
                                      : table.weighted_avg_by(weight, by);
      },
      NaiveAggregation({{name, {}, weight}}, by));
}

Step count_by(const std::string& col, const Strings& by) {
  return unary(
      call("count_by", by), [=](const Table& table) { return table.count_by(col, by); },
      NaiveAggregation({{"count", col}}, by));
}

} // namespace tickgraph::harness
