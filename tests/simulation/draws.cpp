#include "tests/simulation/draws.hpp"

#include "tests/harness/aggregation_steps.hpp"
#include "tests/harness/history_steps.hpp"
#include "tests/harness/position_steps.hpp"
#include "tests/harness/window_steps.hpp"

#include <algorithm>

namespace tickgraph::harness {
namespace {

/// Beyond this many columns, operations drop some.
constexpr std::size_t wide = 9;

Strings without(Strings names, const Strings& dropped) {
  std::erase_if(names, [&](const auto& name) { return std::ranges::count(dropped, name) > 0; });
  return names;
}

Strings followed_by(Strings names, const Strings& more) {
  names.insert(names.end(), more.begin(), more.end());
  return names;
}

std::vector<Twin> aliases(const Strings& columns) {
  std::vector<Twin> twins;
  std::ranges::transform(columns, std::back_inserter(twins),
                         [](const std::string& name) { return Twin(name.c_str()); });
  return twins;
}

std::size_t any_count(Picker& pick) { return pick.random.any_scale(pick.frame.rows.size() + 20); }

struct Condition {
  std::string text;
  std::function<bool(const RowView&)> passes;
};

Condition any_condition(Picker& pick, Params& params) {
  const std::string column = pick.one(is_discrete);
  const Value value = pick.value_of(column);
  if (value.is_null()) {
    return {"!isNull(" + column + ")", [=](const RowView& row) { return !row[column].is_null(); }};
  }
  const std::string name = fmt::format("p{}", params.size());
  params[name] = value;
  const auto comparison = pick.random.pick<std::string>(
      value.type() == Type::Bool ? Strings{"==", "!="}
                                 : Strings{"==", "!=", "!=", "<", ">=", ">="});
  return {fmt::format("{} {} {}", column, comparison, name), [=](const RowView& row) {
            const std::weak_ordering found = order(row[column], value);
            const bool is_negated = comparison == "!=" || comparison == ">=";
            const bool is_equality = comparison == "==" || comparison == "!=";
            return (is_equality ? std::is_eq(found) : std::is_lt(found)) != is_negated;
          }};
}

Twin any_formula(Picker& pick) {
  const std::string column = pick.one(is_any);
  const Field field{column, pick.type_of(column)};
  const std::string name = pick.random.one_in(2) ? column : pick.name_like(column);
  if (is_addable(field)) {
    return {name + " = -" + column, field.type, [=](const RowView& row) {
              const Value& value = row[column];
              if (value.is_null()) {
                return value;
              }
              return field.type == Type::Long ? Value(-value.as_long()) : Value(-value.as_double());
            }};
  }
  if (field.type == Type::String) {
    return {name + " = " + column + " + `!`", field.type, [=](const RowView& row) {
              return Value((row[column].is_null() ? "null" : row[column].as_string()) + "!");
            }};
  }
  if ((pick.frame.traits.append_only || pick.frame.traits.blink) && pick.random.one_in(2)) {
    return {pick.name_like("Qty") + " = ii", Type::Long,
            [](const RowView& row) { return Value(row.position); }};
  }
  return (pick.name_like(column) + " = " + column).c_str();
}

Step draw_projection(Picker& pick) {
  std::vector<Twin> formulas{any_formula(pick)};
  if (pick.frame.schema.size() > wide || pick.random.one_in(4)) {
    const Strings kept = without(pick.some(is_any, 1, wide - 1), sides_of(formulas[0].text).first);
    std::ranges::move(aliases(kept), std::back_inserter(formulas));
    return pick.random.pick<decltype(&select)>({select, view})(formulas);
  }
  if (pick.random.one_in(6)) {
    return select({});
  }
  if (const Twin second = any_formula(pick); pick.random.one_in(2)) {
    formulas.push_back(second);
  }
  return pick.random.pick<decltype(&select)>({update, update, update_view, lazy_update})(formulas);
}

Step draw_column_change(Picker& pick) {
  const Strings columns = pick.some(is_any, 1, 2);
  const Strings others = without(pick.frame.schema.names(), columns);
  const auto by_name = [&](const std::string& name, const Strings& cols, const Strings& result) {
    return rearrange(
        call(name, cols), [=](const Table& table) { return table.apply({name, cols}); }, result);
  };
  switch (others.size() < 2 ? 0 : pick.random.below(5)) {
  case 0: {
    Strings result = pick.frame.schema.names();
    std::string& renamed = result[pick.frame.schema.index_of(columns[0])];
    renamed = pick.name_like(columns[0]) + " = " + columns[0];
    return by_name("rename_columns", renamed, result);
  }
  case 1:
    return by_name("drop_columns", columns, others);
  case 2:
    return by_name("move_columns_up", columns, followed_by(columns, others));
  case 3:
    return by_name("move_columns_down", columns, followed_by(others, columns));
  default:
    Strings result = others;
    result.insert(result.begin() + 1, columns.begin(), columns.end());
    return rearrange(
        call("move_columns", columns),
        [=](const Table& table) { return table.move_columns(1, columns); }, result);
  }
}

Step draw_sort(Picker& pick) {
  const Strings columns = pick.some(is_scalar, 1, 2);
  std::vector<SortDirection> directions(columns.size());
  std::ranges::generate(directions,
                        [&] { return static_cast<SortDirection>(pick.random.below(2)); });
  return pick.random.one_in(4) ? sort_descending(columns) : sort(columns, directions);
}

Step draw_by_position(Picker& pick) {
  const auto count = static_cast<std::int64_t>(any_count(pick));
  const double pct = static_cast<double>(pick.random.between(2, 8)) / 8;
  const std::string column = pick.one(is_any);
  const auto distance = pick.random.pick<std::int64_t>({-5, -1, -1, 1, 3});
  switch (pick.random.below(pick.frame.traits.blink ? 6 : 10)) {
  case 0:
    return head(count);
  case 1:
    return tail(count);
  case 2:
    return reverse();
  case 3:
    return flatten();
  case 4:
    return with_neighbours(pick.random.one_in(2) ? "update" : "update_view",
                           {{pick.name_like(column), column, distance}});
  case 5:
    return where_rises_from(pick.one(is_addable_integer), distance);
  case 6:
    return pick.random.pick<Step>({slice(2, count + 2), slice(-count - 2, -2), slice(3, -3)});
  case 7:
    return head_pct(pct);
  case 8:
    return tail_pct(pct);
  default:
    return slice_pct(pct / 4, pct);
  }
}

Agg any_agg(Picker& pick) {
  const bool keeps_rows = !pick.frame.traits.blink;
  switch (pick.random.below(7)) {
  case 0:
    return pick.random.one_in(2)
               ? Agg{"count", pick.name_like("Qty")}
               : Agg{"count_positive", pick.name_like("Qty"), pick.one(is_addable_integer)};
  case 1: {
    const std::string column = pick.one(is_any);
    const auto name =
        pick.random.pick<std::string>({"first", "last", "sorted_first", "sorted_last"});
    return {name, pick.name_like(column) + " = " + column,
            name.starts_with("sorted") ? pick.one(is_scalar) : ""};
  }
  case 2: {
    const std::string column = pick.one(is_scalar);
    return {pick.random.pick<std::string>({"min", "max", "median", "pct30", "unique",
                                           "count_distinct", "count_distinct_with_nulls"}),
            pick.name_like(column) + " = " + column};
  }
  case 3: {
    const std::string column = pick.one(is_discrete);
    return {keeps_rows && pick.random.one_in(2) ? "group" : "distinct",
            pick.name_like(column) + " = " + column};
  }
  case 4: {
    const std::string column = pick.one(is_addable);
    const std::string prefix = keeps_rows && pick.random.one_in(3) ? "vector_" : "";
    return {prefix + pick.random.pick<std::string>({"sum", "sum", "abs_sum", "avg"}),
            pick.name_of_sum(column) + " = " + column};
  }
  case 5:
    return {pick.random.one_in(2) ? "var" : "std",
            pick.name_of_any() + " = " + pick.one(is_addable)};
  default:
    return {pick.random.one_in(2) ? "weighted_sum" : "weighted_avg",
            pick.name_of_any() + " = " + pick.one(is_addable), pick.one(is_addable_integer)};
  }
}

/// A shorthand takes all columns, so a view first leaves only those that it can.
Steps draw_shorthand(Picker& pick, const Strings& by) {
  const auto on = [&](const Fits& fits, const Step& step) {
    const Strings values = without(pick.all(fits), by);
    if (values.empty()) {
      throw Unfit();
    }
    const Strings kept = followed_by(by, values);
    return kept.size() == pick.frame.schema.size() ? Steps{step} : Steps{view(aliases(kept)), step};
  };
  switch (pick.random.below(pick.frame.traits.blink ? 6 : 7)) {
  case 0:
    return {all_by(pick.random.one_in(3) ? "first" : "last", by)};
  case 1: {
    Step step = all_by("last", by);
    step.build = [=](const std::vector<Table>& inputs) {
      return inputs[0].agg_all_by(agg::last({}), by);
    };
    return {step};
  }
  case 2:
    return on(is_scalar, all_by(pick.random.pick<std::string>({"min", "max", "median"}), by));
  case 3:
    return on(is_addable,
              all_by(pick.random.pick<std::string>({"sum", "abs_sum", "avg", "var", "std"}), by));
  case 4: {
    const std::string weight = pick_from(pick.random, without(pick.all(is_addable_integer), by));
    return on(
        [&](const Field& field) {
          return field.name == weight || (is_addable(field) && field.type.is_floating());
        },
        all_by(pick.random.one_in(2) ? "weighted_sum" : "weighted_avg", by, weight));
  }
  case 5:
    return {count_by(pick.name_like("Qty"), by)};
  default:
    return on(is_scalar, all_by("group", by));
  }
}

UpdateByOperation any_running(Picker& pick) {
  using namespace updateby;
  const std::string any = pick.one(is_scalar);
  const std::string number = pick.one(is_addable);
  const std::string integer = pick.one(is_addable_integer);
  const std::string kept = pick.name_like(any) + " = " + any;
  const std::string summed = pick.name_of_sum(number) + " = " + number;
  const std::string spread = pick.name_of_any() + " = " + number;
  const std::int64_t rev = pick.random.between(1, 9);
  const auto fwd = pick.random.pick<std::int64_t>({0, 0, 2, -1});
  return pick.random.pick<UpdateByOperation>(
      {cum_sum(summed),
       cum_min(kept),
       cum_max(kept),
       forward_fill(kept),
       delta(summed),
       cum_count_where(pick.name_like("Qty"), number + " != null"),
       ema_tick(2.5, summed),
       ems_tick(4, summed),
       emmin_tick(3, summed),
       emmax_tick(3, summed),
       rolling_sum_tick(summed, rev, fwd),
       rolling_avg_tick(summed, rev, fwd),
       rolling_std_tick(spread, rev, fwd),
       rolling_min_tick(kept, rev, fwd),
       rolling_max_tick(kept, rev, fwd),
       rolling_count_tick(kept, rev, fwd),
       rolling_group_tick(kept, rev, fwd),
       emstd_tick(5, pick.name_of_any() + " = " + integer),
       rolling_wavg_tick(integer, spread, rev, fwd),
       rolling_count_where_tick(pick.name_like("Qty"), integer + " > 0", rev, fwd)});
}

UpdateByOperation any_by_time(Picker& pick, const std::string& time) {
  using namespace updateby;
  const std::string number = pick.one(is_addable);
  const std::string summed = pick.name_of_sum(number) + " = " + number;
  const Duration rev(pick.random.between(1, 30));
  const Duration fwd(pick.random.between(-1, 5));
  return pick.random.pick<UpdateByOperation>(
      {ema_time(time, rev, summed), ems_time(time, rev, summed),
       rolling_sum_time(time, summed, rev, fwd), rolling_avg_time(time, summed, rev, fwd),
       rolling_max_time(time, summed, rev, fwd), rolling_count_time(time, summed, rev, fwd)});
}

} // namespace

Step draw_filter(Picker& pick) {
  Params params;
  const Condition first = any_condition(pick, params);
  if (pick.random.one_in(2)) {
    return where(first.text, first.passes, params);
  }
  const Condition second = any_condition(pick, params);
  const Strings texts{first.text, second.text};
  if (pick.random.one_in(2)) {
    return where(
        texts, [=](const RowView& row) { return first.passes(row) && second.passes(row); }, params);
  }
  return where_one_of(
      texts, [=](const RowView& row) { return first.passes(row) || second.passes(row); }, params);
}

Steps draw_exact(Picker& pick) {
  return {pick.random.pick<Step (*)(Picker&)>(
      {draw_filter, draw_filter, draw_projection, draw_projection, draw_column_change, draw_sort,
       draw_sort, draw_by_position, draw_by_position, draw_by_position})(pick)};
}

Steps draw_aggregation(Picker& pick) {
  const Strings by = pick.some(is_scalar, pick.random.one_in(6) ? 0 : 1, 2);
  switch (pick.random.below(pick.frame.traits.blink ? 6 : 9)) {
  case 0:
  case 1:
  case 2:
    return draw_shorthand(pick, by);
  case 3:
  case 4: {
    std::vector<Agg> aggs(1 + pick.random.below(4));
    std::ranges::generate(aggs, [&] { return any_agg(pick); });
    return {agg_by(aggs, by, pick.random.one_in(4))};
  }
  case 5:
    return {select_distinct(aliases(pick.some(is_scalar, 1, 3)))};
  case 6:
    return {head_by(1 + pick.random.below(5), by)};
  case 7:
    return {tail_by(1 + pick.random.below(5), by)};
  default:
    if (const Strings vectors = pick.all(std::not_fn(is_scalar)); !vectors.empty()) {
      return {ungroup(pick.random.one_in(2) ? Strings() : Strings(pick.random.pick(vectors)))};
    }
    return {agg_by({{"group", pick_from(pick.random, without(pick.all(is_any), by))}}, by),
            ungroup()};
  }
}

Steps draw_window(Picker& pick) {
  if (pick.frame.schema.size() > wide) {
    throw Unfit();
  }
  const Strings by = pick.some(is_scalar, 0, 2);
  std::vector<UpdateByOperation> ops(1 + pick.random.below(2));
  std::ranges::generate(ops, [&] { return any_running(pick); });
  if (pick.random.one_in(3)) {
    const std::string time = pick.one(is_addable_integer);
    ops.back() = any_by_time(pick, time);
    return {sort(time), update_by(ops, by)};
  }
  return {update_by(ops, by)};
}

Steps draw_history(Picker& pick) {
  const Traits traits = pick.frame.traits;
  if (!pick.is_ticking || !(traits.blink || traits.append_only)) {
    throw Unfit();
  }
  const Step ring = ring_table(static_cast<int>(any_count(pick)), !pick.random.one_in(4));
  return {pick.random.pick(traits.blink ? Steps{ring, blink_to_append_only(), remove_blink()}
                                        : Steps{ring, add_only_to_blink()})};
}

} // namespace tickgraph::harness
