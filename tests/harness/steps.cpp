#include "tests/harness/steps.hpp"

#include <algorithm>

namespace tickgraph::harness {
namespace {

RowView view_of(const Frame& frame, std::size_t position) {
  return {frame.schema, frame.rows[position], frame.keys[position],
          static_cast<std::int64_t>(position)};
}

Frame with_columns(const Frame& input, const Strings& assignments) {
  std::vector<Field> fields;
  std::vector<std::size_t> columns;
  for (const std::string& assignment : assignments) {
    const auto [name, source] = sides_of(assignment);
    columns.push_back(input.schema.index_of(source));
    fields.push_back({name, input.schema[columns.back()].type});
  }
  Frame result{.schema = fields, .traits = input.traits};
  for (const Row& row : input.rows) {
    result.rows.push_back(pick(row, columns));
  }
  return result;
}

/// Adds a formula's column, or replaces the one of its name.
void assign(Frame& frame, const Twin& formula) {
  const auto [name, source] = sides_of(formula.text);
  const std::size_t column = frame.schema.find(name).value_or(frame.schema.size());
  std::vector<Field> fields(frame.schema.begin(), frame.schema.end());
  fields.resize(std::max(fields.size(), column + 1));
  fields[column] = {name, formula.compute ? formula.type
                                          : frame.schema[frame.schema.index_of(source)].type};
  for (std::size_t position = 0; position < frame.rows.size(); ++position) {
    const RowView row = view_of(frame, position);
    Value value = formula.compute ? formula.compute(row) : row[source];
    frame.rows[position].resize(fields.size());
    frame.rows[position][column] = std::move(value);
  }
  frame.schema = fields;
}

using Projection = std::function<Table(const Table&, const Strings&, const Params&)>;

Step project(std::string_view name, const Projection& method, bool keeps_all,
             const std::vector<Twin>& formulas) {
  Strings texts;
  for (const Twin& formula : formulas) {
    texts.push_back(formula.text);
  }
  return unary(
      call(name, texts), [=](const Table& table) { return method(table, texts, {}); },
      [=](const Frame& input) {
        Frame frame = input;
        Strings kept = keeps_all || formulas.empty() ? input.schema.names() : Strings();
        for (const Twin& formula : formulas) {
          assign(frame, formula);
          const std::string column = sides_of(formula.text).first;
          if (std::ranges::find(kept, column) == kept.end()) {
            kept.push_back(column);
          }
        }
        return with_columns(frame, kept);
      });
}

Frame sorted(const Frame& input, const Strings& order_by,
             const std::vector<SortDirection>& directions) {
  const std::vector<std::size_t> columns = indexes_of(input.schema, order_by);
  Frame result{.schema = input.schema, .rows = input.rows, .traits = {.blink = input.traits.blink}};
  std::stable_sort(result.rows.begin(), result.rows.end(), [&](const Row& left, const Row& right) {
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const std::weak_ordering ordering = order(left[columns[index]], right[columns[index]]);
      if (std::is_neq(ordering)) {
        const bool descends = !directions.empty() && directions[index] == SortDirection::Descending;
        return std::is_lt(ordering) != descends;
      }
    }
    return false;
  });
  return result;
}

/// The first or last rows of a table, or of all that a blink table has had.
auto window(std::size_t count, bool from_end) {
  return [=, kept = std::vector<Row>()](const Frame& input) mutable {
    if (!input.traits.blink) {
      kept.clear();
    }
    kept.insert(kept.end(), input.rows.begin(), input.rows.end());
    const auto surplus = static_cast<std::ptrdiff_t>(kept.size() - std::min(kept.size(), count));
    const auto first = from_end ? kept.begin() : kept.end() - surplus;
    kept.erase(first, first + surplus);
    return Frame{input.schema, kept};
  };
}

} // namespace

std::pair<std::string, std::string> sides_of(const std::string& assignment) {
  const std::size_t equals = assignment.find(" = ");
  if (equals == std::string::npos) {
    return {assignment, assignment};
  }
  return {assignment.substr(0, equals), assignment.substr(equals + 3)};
}

std::string call(std::string_view name, const std::vector<std::string>& arguments) {
  return fmt::format("{}({})", name, joined(arguments));
}

Step where(const Strings& filters, const std::function<bool(const RowView&)>& passes,
           const Params& params) {
  return unary(
      call("where", filters), [=](const Table& table) { return table.where(filters, params); },
      [=](const Frame& input) {
        Frame result{.schema = input.schema, .traits = input.traits};
        for (std::size_t position = 0; position < input.rows.size(); ++position) {
          if (passes(view_of(input, position))) {
            result.rows.push_back(input.rows[position]);
            result.keys.push_back(input.keys[position]);
          }
        }
        return result;
      });
}

Step where_one_of(const Strings& filters, const std::function<bool(const RowView&)>& passes,
                  const Params& params) {
  return {call("where_one_of", filters),
          [=](const std::vector<Table>& inputs) { return inputs[0].where_one_of(filters, params); },
          where(filters, passes).recompute};
}

Step select(const std::vector<Twin>& formulas) {
  return project("select", &Table::select, false, formulas);
}

Step update(const std::vector<Twin>& formulas) {
  return project("update", &Table::update, true, formulas);
}

Step view(const std::vector<Twin>& formulas) {
  return project("view", &Table::view, false, formulas);
}

Step update_view(const std::vector<Twin>& formulas) {
  return project("update_view", &Table::update_view, true, formulas);
}

Step lazy_update(const std::vector<Twin>& formulas) {
  Step step = update_view(formulas);
  step.build = [=](const std::vector<Table>& inputs) {
    Strings texts;
    std::ranges::transform(formulas, std::back_inserter(texts), &Twin::text);
    return inputs[0].lazy_update(texts);
  };
  return step;
}

Step rearrange(const std::string& label, const std::function<Table(const Table&)>& build,
               const Strings& result) {
  return unary(label, build, [=](const Frame& input) { return with_columns(input, result); });
}

Step sort(const Strings& order_by, const std::vector<SortDirection>& directions) {
  Strings label = order_by;
  for (std::size_t index = 0; index < directions.size(); ++index) {
    label[index] += directions[index] == SortDirection::Descending ? " descending" : "";
  }
  return unary(
      call("sort", label), [=](const Table& table) { return table.sort(order_by, directions); },
      [=](const Frame& input) { return sorted(input, order_by, directions); });
}

Step sort_descending(const Strings& order_by) {
  Step step = sort(order_by, std::vector(order_by.size(), SortDirection::Descending));
  step.build = [=](const std::vector<Table>& inputs) {
    return inputs[0].sort_descending(order_by);
  };
  return step;
}

Step slice(std::int64_t start, std::int64_t stop) {
  return unary(
      fmt::format("slice({}, {})", start, stop),
      [=](const Table& table) { return table.slice(start, stop); },
      [=](const Frame& input) {
        const std::int64_t size = std::ssize(input.rows);
        const std::int64_t end = stop < 0 || (start < 0 && stop == 0) ? size + stop : stop;
        Frame result{.schema = input.schema,
                     .traits = {.append_only = input.traits.append_only && start >= 0}};
        for (std::int64_t row = 0; row < size; ++row) {
          if (row >= (start < 0 ? size + start : start) && row < end) {
            result.rows.push_back(input.rows[static_cast<std::size_t>(row)]);
          }
        }
        return result;
      });
}

Step head(std::size_t count) {
  return unary(
      fmt::format("head({})", count),
      [=](const Table& table) { return table.head(static_cast<std::int64_t>(count)); },
      window(count, false));
}

Step tail(std::size_t count) {
  return unary(
      fmt::format("tail({})", count),
      [=](const Table& table) { return table.tail(static_cast<std::int64_t>(count)); },
      window(count, true));
}

Step select_distinct(const std::vector<Twin>& formulas) {
  Step step = project("select_distinct", &Table::select_distinct, false, formulas);
  step.recompute = [columns = step.recompute,
                    groups = decltype(step.recompute)()](const auto& inputs) mutable {
    const Frame keys = columns(inputs);
    if (!groups) {
      groups = agg_by({}, keys.schema.names()).recompute;
    }
    return groups({&keys});
  };
  return step;
}

} // namespace tickgraph::harness
