#include "tests/harness/history_steps.hpp"

#include <algorithm>
#include <utility>

namespace tickgraph::harness {
namespace {

/// The rows that a blink or add-only table has added since the last call.
class Arrivals {
public:
  std::vector<Row> operator()(const Frame& input) {
    std::vector<Row> rows;
    for (std::size_t row = 0; row < input.rows.size(); ++row) {
      if (input.traits.blink || !std::ranges::binary_search(seen_, input.keys[row])) {
        rows.push_back(input.rows[row]);
      }
    }
    seen_ = input.keys;
    return rows;
  }

private:
  std::vector<RowKey> seen_;
};

auto latest(std::ptrdiff_t count, bool initialize, Traits traits) {
  return [=, arrivals = Arrivals(), kept = std::vector<Row>()](const Frame& input) mutable {
    const std::vector<Row> added = arrivals(input);
    if (std::exchange(initialize, true)) {
      kept.insert(kept.end(), added.begin(), added.end());
    }
    kept.erase(kept.begin(), kept.end() - std::min(std::ssize(kept), count));
    return Frame{.schema = input.schema, .rows = kept, .traits = traits};
  };
}

/// The stamp of the trigger's last row, or null.
Value last_of(const Frame& trigger, std::size_t column) {
  return trigger.rows.empty() ? Value::null(trigger.schema[column].type)
                              : trigger.rows.back()[column];
}

/// Adds a column with one value, at the front or the back.
Frame stamped(const Frame& source, const Field& field, const Value& stamp, bool at_front) {
  std::vector<Field> fields(source.schema.begin(), source.schema.end());
  fields.insert(at_front ? fields.begin() : fields.end(), field);
  Frame result{fields, source.rows};
  for (Row& row : result.rows) {
    row.insert(at_front ? row.begin() : row.end(), stamp);
  }
  return result;
}

} // namespace

Step ring_table(int capacity, bool initialize) {
  return unary(
      fmt::format("ring_table({}, {})", capacity, initialize),
      [=](const Table& table) { return table.ring_table(capacity, initialize); },
      latest(capacity, initialize, {}));
}

Step blink_to_append_only() {
  return unary(
      "blink_to_append_only",
      [](const Table& table) { return table.is_ticking() ? table.blink_to_append_only() : table; },
      latest(1 << 30, true, {.append_only = true}));
}

Step remove_blink() {
  return unary("remove_blink", &Table::remove_blink, [](Frame frame) {
    frame.traits.blink = false;
    return frame;
  });
}

Step add_only_to_blink() {
  return unary("add_only_to_blink", &Table::add_only_to_blink,
               [arrivals = Arrivals()](const Frame& input) mutable {
                 return Frame{
                     .schema = input.schema, .rows = arrivals(input), .traits = {.blink = true}};
               });
}

Step keep_last(const UpdateGraph& graph, const std::string& ts_col, Duration duration) {
  return unary(
      fmt::format("keep_last({}, {})", ts_col, to_string(duration)),
      [=](const Table& table) { return table.keep_last(ts_col, duration); },
      [=, kept = std::vector<Row>()](const Frame& input) mutable {
        kept.resize(input.traits.blink ? kept.size() : 0);
        kept.insert(kept.end(), input.rows.begin(), input.rows.end());
        const std::size_t times = input.schema.index_of(ts_col);
        std::erase_if(kept, [&, cutoff = graph.now() - duration](const Row& row) {
          return row[times].is_null() || Instant(Duration(row[times].as_long())) < cutoff;
        });
        return Frame{input.schema, kept};
      });
}

Step snapshot_when(const Query& trigger, const SnapshotWhenOptions& options) {
  const std::pair<std::string, std::string> stamp = sides_of(options.stamp_cols.at(0));
  const auto build = [=](const std::vector<Table>& tables) {
    const Table snapshots = tables[0].snapshot_when(tables[1], options);
    return options.incremental ? snapshots.drop_columns(stamp.first) : snapshots;
  };
  const auto recompute = [=, shown = std::optional<Frame>(),
                          seen = std::size_t{0}](const std::vector<const Frame*>& inputs) mutable {
    const Frame& source = *inputs[0];
    const Frame& stamps = *inputs[1];
    const std::size_t column = stamps.schema.index_of(stamp.second);
    const Field field{stamp.first, stamps.schema[column].type};
    const bool has_changed = stamps.rows.size() != seen || (stamps.traits.blink && seen > 0);
    const bool fires = shown ? has_changed : options.initial;
    if (!shown) {
      shown = options.incremental ? Frame{source.schema}
                                  : stamped({source.schema}, field, {}, options.history);
    }
    if (options.history) {
      for (const Row& row : std::span(stamps.rows).subspan(seen)) {
        std::ranges::move(stamped(source, field, row[column], true).rows,
                          std::back_inserter(shown->rows));
      }
    } else if (fires) {
      shown = options.incremental ? Frame{source.schema, source.rows, source.keys}
                                  : stamped(source, field, last_of(stamps, column), false);
    }
    seen = stamps.rows.size();
    return *shown;
  };
  return {fmt::format("snapshot_when({}, {}, {})", options.initial, options.incremental,
                      options.history),
          build,
          recompute,
          {trigger}};
}

} // namespace tickgraph::harness
