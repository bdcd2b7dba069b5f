#pragma once

#include "tests/harness/check.hpp"

/// The operations of `Table`, each with its naive twin.
namespace tickgraph::harness {

/// What a naive formula sees.
struct RowView {
  const Schema& schema;
  const Row& row;
  RowKey key;
  std::int64_t position;

  const Value& operator[](std::string_view column) const { return row[schema.index_of(column)]; }
};

/// A formula's text, and the same thing in C++.
struct Twin {
  /// A bare column, or "New = Old".
  Twin(const char* alias) : text(alias) {}
  Twin(std::string formula, Type result, std::function<Value(const RowView&)> in_cpp)
      : text(std::move(formula)), type(result), compute(std::move(in_cpp)) {}

  std::string text;
  Type type;
  std::function<Value(const RowView&)> compute;
};

/// The two sides of "New = Old", or a bare name twice.
std::pair<std::string, std::string> sides_of(const std::string& assignment);
/// The text "name(arguments)".
std::string call(std::string_view name, const std::vector<std::string>& arguments);

Step where(const Strings& filters, const std::function<bool(const RowView&)>& passes,
           const Params& params = {});
Step where_one_of(const Strings& filters, const std::function<bool(const RowView&)>& passes,
                  const Params& params = {});

Step select(const std::vector<Twin>& formulas);
Step update(const std::vector<Twin>& formulas);
Step view(const std::vector<Twin>& formulas);
Step update_view(const std::vector<Twin>& formulas);
Step lazy_update(const std::vector<Twin>& formulas);

/// An operation whose result has these columns of its input, each a name or "New = Old".
Step rearrange(const std::string& label, const std::function<Table(const Table&)>& build,
               const Strings& result);

Step sort(const Strings& order_by, const std::vector<SortDirection>& directions = {});
Step sort_descending(const Strings& order_by);
Step head(std::size_t count);
Step tail(std::size_t count);
Step slice(std::int64_t start, std::int64_t stop);

/// An aggregation by its name in `agg`. For a count, `cols` is the name of the result.
struct Agg {
  std::string name;
  Strings cols{};
  std::string weight{};
};

Step agg_by(const std::vector<Agg>& aggs, const Strings& by = {});
/// The shorthand for an aggregation, such as `sum_by` for "sum".
Step all_by(const std::string& name, const Strings& by = {}, const std::string& weight = {});
Step count_by(const std::string& col, const Strings& by = {});
Step select_distinct(const std::vector<Twin>& formulas);

} // namespace tickgraph::harness
