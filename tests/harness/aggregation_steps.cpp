#include "tests/harness/aggregation_steps.hpp"

#include "tests/harness/folds.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace tickgraph::harness {
namespace {

using Group = std::vector<const Row*>;

constexpr std::string_view vector_prefix = "vector_";

bool has_non_finite(const std::vector<Term>& terms) {
  const auto is_non_finite = [](const Value& value) {
    return !value.is_null() && value.type().is_floating() && !std::isfinite(value.as_double());
  };
  return std::ranges::any_of(terms, [&](const Term& term) {
    return is_non_finite(*term.value) || is_non_finite(*term.weight);
  });
}

Strings order_by_of(const Agg& agg) {
  std::vector<std::string> names;
  std::istringstream list(agg.name.starts_with("sorted_") ? agg.weight : "");
  for (std::string name; std::getline(list, name, ',');) {
    names.push_back(name);
  }
  return names;
}

/// Aggregates from scratch, remembering only the order of the groups and the rows of a blink table.
class NaiveAggregation {
public:
  /// An aggregation with no `cols` takes all the columns that are not keys or its weight.
  NaiveAggregation(std::vector<Agg> aggs, Strings by, bool preserves_empty = false)
      : aggs_(std::move(aggs)), by_(std::move(by)), preserves_empty_(preserves_empty),
        order_(preserves_empty && by_.empty() ? 1 : 0) {}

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
    std::erase_if(order_, [&](const Row& key) { return by_key[key].empty() && !preserves_empty_; });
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
    const std::size_t column =
        agg.name == "count" || agg.name == "count_positive" ? 0 : schema.index_of(source);
    const std::vector<std::size_t> order_by = indexes_of(schema, order_by_of(agg));
    const std::optional<std::size_t> weight = schema.find(agg.weight);
    const std::string rule =
        agg.name.substr(agg.name.starts_with(vector_prefix) ? vector_prefix.size() : 0);
    const Value one = 1;
    for (std::size_t group = 0; group < groups.size(); ++group) {
      std::vector<Term> terms;
      terms.reserve(groups[group].size());
      Group rows = groups[group];
      if (!order_by.empty()) {
        // The rows lie in one array, so their addresses settle ties.
        std::ranges::sort(rows, [&](const Row* a, const Row* b) {
          const Row left = pick(*a, order_by);
          const Row right = pick(*b, order_by);
          return RowLess()(left, right) || (!RowLess()(right, left) && a < b);
        });
      }
      for (const Row* row : rows) {
        terms.push_back({&(*row)[column], weight ? &(*row)[*weight] : &one});
      }
      const bool is_spoiled = agg.name.starts_with("weighted_") && has_non_finite(terms);
      Expected expected =
          is_spoiled ? Expected{double{NAN}} : fold(rule, schema[column].type, terms);
      result.rows[group].push_back(std::move(expected.value));
      result.slack[group].push_back(expected.slack);
    }
    return {name,
            result_type(rule, schema[column].type, weight ? schema[*weight].type : one.type())};
  }

  std::vector<Agg> aggs_;
  Strings by_;
  bool preserves_empty_;
  std::vector<Row> order_;
  std::vector<Row> history_;
};

struct Methods {
  Aggregation (*aggregation)(const Strings&);
  Table (Table::*shorthand)(const Strings&) const;
};

const Methods& unweighted(const std::string& name) {
  static const std::map<std::string, Methods> methods{
      {"sum", {agg::sum, &Table::sum_by}},
      {"avg", {agg::avg, &Table::avg_by}},
      {"var", {agg::var, &Table::var_by}},
      {"std", {agg::std, &Table::std_by}},
      {"min", {agg::min, &Table::min_by}},
      {"max", {agg::max, &Table::max_by}},
      {"first", {agg::first, &Table::first_by}},
      {"last", {agg::last, &Table::last_by}},
      {"abs_sum", {agg::abs_sum, &Table::abs_sum_by}},
      {"group", {agg::group, &Table::group_by}},
      {"median", {[](const Strings& cols) { return agg::median(cols); }, &Table::median_by}}};
  return methods.at(name);
}

Aggregation real(const Agg& agg) {
  if (agg.name == "count") {
    return agg::count(agg.cols.at(0));
  }
  if (agg.name == "count_positive") {
    return agg::count_where(agg.cols.at(0), {"!isNull(" + agg.weight + ")", agg.weight + " > 0"});
  }
  if (agg.name.starts_with(vector_prefix)) {
    const std::map<std::string, std::string> spellings{
        {"abs_sum", "absSum"}, {"weighted_sum", "wsum"}, {"weighted_avg", "wavg"}};
    const std::string name = agg.name.substr(vector_prefix.size());
    return agg::formula(fmt::format("{}(each{}{})",
                                    spellings.contains(name) ? spellings.at(name) : name,
                                    agg.weight.empty() ? "" : ", ", agg.weight),
                        "each", agg.cols);
  }
  if (agg.name.starts_with("sorted_")) {
    return (agg.name == "sorted_first" ? agg::sorted_first : agg::sorted_last)(order_by_of(agg),
                                                                               agg.cols);
  }
  if (agg.name.starts_with("pct")) {
    return agg::pct(std::stod(agg.name.substr(3)) / 100, agg.cols);
  }
  const bool with_nulls = agg.name.ends_with("_with_nulls");
  if (agg.name.starts_with("unique")) {
    return agg::unique(agg.cols, with_nulls);
  }
  if (agg.name.find("distinct") != std::string::npos) {
    return (agg.name.starts_with("count") ? agg::count_distinct : agg::distinct)(agg.cols,
                                                                                 with_nulls);
  }
  if (agg.weight.empty()) {
    return unweighted(agg.name).aggregation(agg.cols);
  }
  return (agg.name == "weighted_sum" ? agg::weighted_sum : agg::weighted_avg)(agg.weight, agg.cols);
}

/// A row for each element of the vectors in `columns`, or if there are none, in all vector columns.
Frame expanded(const Frame& input, std::vector<std::size_t> columns) {
  std::vector<Field> fields(input.schema.begin(), input.schema.end());
  const bool takes_all = columns.empty();
  for (std::size_t column = 0; takes_all && column < fields.size(); ++column) {
    if (fields[column].type.is_vector()) {
      columns.push_back(column);
    }
  }
  for (const std::size_t column : columns) {
    fields[column].type = fields[column].type.element();
  }
  Frame result{.schema = fields, .traits = {.blink = input.traits.blink}};
  for (const Row& row : input.rows) {
    for (std::size_t index = 0, present = 1; present > 0; ++index) {
      Row cells = row;
      present = 0;
      for (const std::size_t column : columns) {
        const Value& vector = row[column];
        const bool has_element = !vector.is_null() && index < vector.as_vector().size();
        cells[column] = has_element ? vector.as_vector()[index] : Value();
        present += has_element ? 1 : 0;
      }
      if (present > 0) {
        result.rows.push_back(std::move(cells));
      }
    }
  }
  return result;
}

Step trimmed_groups(bool head, std::size_t count, const Strings& by) {
  return unary(
      call(head ? "head_by" : "tail_by", by),
      [=](const Table& table) {
        return (table.*(head ? &Table::head_by : &Table::tail_by))(static_cast<std::int64_t>(count),
                                                                   by);
      },
      [=, groups = NaiveAggregation({}, by)](const Frame& input) mutable {
        const std::vector<std::size_t> keys = indexes_of(input.schema, by);
        std::vector<std::size_t> shown = keys;
        for (std::size_t column = 0; column < input.schema.size(); ++column) {
          if (std::ranges::count(keys, column) == 0) {
            shown.push_back(column);
          }
        }
        std::map<Row, std::vector<Row>, RowLess> members;
        for (const Row& row : input.rows) {
          members[pick(row, keys)].push_back(pick(row, shown));
        }
        Frame result{input.schema.fields_at(shown)};
        for (const Row& key : groups(input).rows) {
          const std::span<const Row> all = members[key];
          const std::size_t kept = std::min(count, all.size());
          std::ranges::copy(head ? all.first(kept) : all.last(kept),
                            std::back_inserter(result.rows));
        }
        // A key of zero may show either sign.
        std::vector<Slack> slack(keys.size(), 0);
        slack.resize(shown.size());
        result.slack.assign(result.rows.size(), slack);
        return result;
      });
}

} // namespace

Step head_by(std::size_t count, const Strings& by) { return trimmed_groups(true, count, by); }

Step tail_by(std::size_t count, const Strings& by) { return trimmed_groups(false, count, by); }

Step ungroup(const Strings& cols) {
  return unary(
      call("ungroup", cols), [=](const Table& table) { return table.ungroup(cols, true); },
      [=](const Frame& input) { return expanded(input, indexes_of(input.schema, cols)); });
}

Step agg_by(const std::vector<Agg>& aggs, const Strings& by) { return agg_by(aggs, by, false); }

Step agg_by(const std::vector<Agg>& aggs, const Strings& by, bool preserve_empty) {
  std::vector<Aggregation> aggregations;
  Strings label;
  for (const Agg& agg : aggs) {
    aggregations.push_back(real(agg));
    label.push_back(agg.name);
  }
  label.push_back(call("by", by));
  return unary(
      call("agg_by", label),
      [=](const Table& table) {
        return table.agg_by(aggregations, by, {.preserve_empty = preserve_empty});
      },
      NaiveAggregation(aggs, by, preserve_empty));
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
