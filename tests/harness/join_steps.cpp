#include "tests/harness/join_steps.hpp"

#include <tickgraph/data_index.hpp>

#include <algorithm>
#include <map>

namespace tickgraph::harness {
namespace {

using Frames = std::vector<const Frame*>;
using Tables = std::vector<Table>;

/// Two frames, and which of their rows match.
struct Sides {
  Sides(const Frames& frames, const Strings& on) : left(*frames[0]), right(*frames[1]) {
    for (const std::string& pair : on) {
      left_keys.push_back(left.schema.index_of(sides_of(pair).first));
      right_keys.push_back(right.schema.index_of(sides_of(pair).second));
    }
    for (const Row& row : right.rows) {
      right_rows[pick(row, right_keys)].push_back(&row);
    }
  }

  const std::vector<const Row*>& matches(const Row& left_row) {
    return right_rows[pick(left_row, left_keys)];
  }

  /// An empty result, with the columns that `pair` then fills.
  Frame result(const Strings& joins) {
    std::vector<Field> fields(left.schema.begin(), left.schema.end());
    const std::vector<Field> keys = left.schema.fields_at(left_keys);
    for (const std::string& pair : joins.empty() ? Strings(right.schema.names()) : joins) {
      const auto [name, source] = sides_of(pair);
      if (!joins.empty() || std::ranges::count(keys, name, &Field::name) == 0) {
        added.push_back(right.schema.index_of(source));
        fields.push_back({name, right.schema[added.back()].type});
      }
    }
    return {.schema = fields};
  }

  [[nodiscard]] Row pair(Row row, const Row* match) const {
    for (const std::size_t column : added) {
      row.push_back(match != nullptr ? (*match)[column] : Value::null(right.schema[column].type));
    }
    return row;
  }

  Frame pairs(const Strings& joins, bool is_outer) {
    Frame frame = result(joins);
    for (const Row& row : left.rows) {
      for (const Row* match : matches(row)) {
        frame.rows.push_back(pair(row, match));
      }
      if (is_outer && matches(row).empty()) {
        frame.rows.push_back(pair(row, nullptr));
      }
    }
    return frame;
  }

  const Frame& left;
  const Frame& right;
  std::vector<std::size_t> left_keys;
  std::vector<std::size_t> right_keys;
  std::vector<std::size_t> added;
  std::map<Row, std::vector<const Row*>, RowLess> right_rows;
};

Step filter_by(const Query& filter, const Strings& cols, bool keeps_matches) {
  return {call(keeps_matches ? "where_in" : "where_not_in", cols),
          [=](const Tables& tables) {
            return keeps_matches ? tables[0].where_in(tables[1], cols)
                                 : tables[0].where_not_in(tables[1], cols);
          },
          [=](const Frames& frames) {
            Sides sides(frames, cols);
            Frame result{.schema = sides.left.schema, .traits = {.blink = sides.left.traits.blink}};
            for (std::size_t row = 0; row < sides.left.rows.size(); ++row) {
              if (sides.matches(sides.left.rows[row]).empty() != keeps_matches) {
                result.rows.push_back(sides.left.rows[row]);
                result.keys.push_back(sides.left.keys[row]);
              }
            }
            return result;
          },
          {filter}};
}

} // namespace

Step natural_join(const Query& right, const Strings& on, const Strings& joins,
                  NaturalJoinType type) {
  return {call(fmt::format("natural_join {}", static_cast<int>(type)), on),
          [=](const Tables& tables) { return tables[0].natural_join(tables[1], on, joins, type); },
          [=](const Frames& frames) {
            Sides sides(frames, on);
            Frame result = sides.result(joins);
            result.keys = sides.left.keys;
            result.traits.blink = sides.left.traits.blink;
            for (const Row& row : sides.left.rows) {
              const std::vector<const Row*>& matches = sides.matches(row);
              result.rows.push_back(sides.pair(row, matches.empty() ? nullptr
                                                    : type == NaturalJoinType::LastMatch
                                                        ? matches.back()
                                                        : matches.front()));
            }
            return result;
          },
          {right}};
}

Step exact_join(const Query& right, const Strings& on, const Strings& joins) {
  Step step = natural_join(right, on, joins, NaturalJoinType::ExactlyOneMatch);
  step.build = [=](const Tables& tables) { return tables[0].exact_join(tables[1], on, joins); };
  return step;
}

Step join(const Query& right, const Strings& on, const Strings& joins, std::int64_t reserve_bits) {
  return {call("join", on),
          [=](const Tables& tables) { return tables[0].join(tables[1], on, joins, reserve_bits); },
          [=](const Frames& frames) { return Sides(frames, on).pairs(joins, false); },
          {right}};
}

Step left_outer_join(const Query& right, const Strings& on, const Strings& joins,
                     std::int64_t reserve_bits) {
  return {call("left_outer_join", on),
          [=](const Tables& tables) {
            return tables[0].left_outer_join(tables[1], on, joins, reserve_bits);
          },
          [=](const Frames& frames) { return Sides(frames, on).pairs(joins, true); },
          {right}};
}

Step full_outer_join(const Query& right, const Strings& on, const Strings& joins) {
  return {call("full_outer_join", on),
          [=](const Tables& tables) { return tables[0].full_outer_join(tables[1], on, joins); },
          [=](const Frames& frames) {
            Sides sides(frames, on);
            Frame result = sides.pairs(joins, true);
            std::map<Row, bool, RowLess> is_matched;
            for (const Row& row : sides.left.rows) {
              is_matched[pick(row, sides.left_keys)] = true;
            }
            for (const Row& row : sides.right.rows) {
              Row blank;
              for (const Field& field : sides.left.schema) {
                blank.push_back(Value::null(field.type));
              }
              for (std::size_t key = 0; key < on.size(); ++key) {
                blank[sides.left_keys[key]] = row[sides.right_keys[key]];
              }
              if (!is_matched[pick(row, sides.right_keys)]) {
                result.rows.push_back(sides.pair(blank, &row));
              }
            }
            return result;
          },
          {right}};
}

Step where_in(const Query& filter, const Strings& cols) { return filter_by(filter, cols, true); }

Step where_not_in(const Query& filter, const Strings& cols) {
  return filter_by(filter, cols, false);
}

Step as_of(const Query& right, const Strings& keys, const std::string& stamp,
           const std::string& comparison, const std::string& column, const std::string& name) {
  const bool ahead = comparison[0] == '<';
  const bool takes_equal = comparison.size() == 2;
  Strings on = keys;
  on.push_back(stamp + comparison + stamp);
  const auto build = [=](const std::vector<Table>& tables) {
    return ahead ? tables[0].raj(tables[1], on, name + " = " + column)
                 : tables[0].aj(tables[1], on, name + " = " + column);
  };
  const auto recompute = [=](const std::vector<const Frame*>& inputs) {
    const Frame& others = *inputs[1];
    const std::size_t found = others.schema.index_of(column);
    const std::size_t other_stamp = others.schema.index_of(stamp);
    std::map<Row, std::vector<const Row*>, RowLess> by_key;
    for (const Row& row : others.rows) {
      by_key[pick(row, indexes_of(others.schema, keys))].push_back(&row);
    }
    Frame result = *inputs[0];
    const std::size_t own_stamp = result.schema.index_of(stamp);
    for (Row& row : result.rows) {
      const Row* best = nullptr;
      for (const Row* other : by_key[pick(row, indexes_of(result.schema, keys))]) {
        const auto against_left = order((*other)[other_stamp], row[own_stamp]);
        if (std::is_eq(against_left) ? takes_equal : std::is_gt(against_left) == ahead) {
          const bool is_nearer =
              best == nullptr ||
              std::is_lt(order((*other)[other_stamp], (*best)[other_stamp])) == ahead;
          best = is_nearer ? other : best;
        }
      }
      row.push_back(best != nullptr ? (*best)[found] : Value::null(others.schema[found].type));
    }
    std::vector<Field> fields(result.schema.begin(), result.schema.end());
    fields.push_back({name, others.schema[found].type});
    result.schema = fields;
    result.traits.append_only = false;
    return result;
  };
  return {call(ahead ? "raj" : "aj", on), build, recompute, {right}};
}

Step index_table(const Strings& keys) {
  return unary(
      call("data_index", keys),
      [=](const Table& table) { return data_index(table, keys).table().sort(keys); },
      [=](const Frame& input) {
        const std::vector<std::size_t> columns = indexes_of(input.schema, keys);
        std::map<Row, Row, RowLess> groups;
        for (std::size_t position = 0; position < input.rows.size(); ++position) {
          groups[pick(input.rows[position], columns)].emplace_back(input.keys[position]);
        }
        std::vector<Field> fields = input.schema.fields_at(columns);
        fields.push_back({"dh_row_set", Type::vector_of(Type::Long)});
        Frame result{fields};
        for (const auto& [key, rows] : groups) {
          result.rows.emplace_back(key).push_back(Value::vector(Type::Long, rows));
          // A key of zero may show either sign.
          result.slack.emplace_back(fields.size(), 0);
        }
        return result;
      });
}

} // namespace tickgraph::harness
