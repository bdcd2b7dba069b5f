#include "tests/harness/steps.hpp"
#include "tests/harness/values.hpp"

#include <tickgraph/partitioned_table.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <map>

namespace tickgraph::harness {
namespace {

using Steps = std::vector<Step>;
using Inputs = std::vector<const Frame*>;
using enum ScriptedKind;

const std::vector not_blink{General, General, AppendOnly, General, AddOnly, General};

/// What a partitioned table must hold. Each key runs its own copy of the steps' twins.
class NaivePartitions {
public:
  NaivePartitions(Strings by, Steps steps, bool drop_keys)
      : by_(std::move(by)), steps_(std::move(steps)), drop_keys_(drop_keys) {}

  /// The present keys in order, each with its constituent.
  std::vector<std::pair<Row, Frame>> operator()(const Inputs& inputs) {
    const Frame& source = *inputs[0];
    const std::vector<std::size_t> key_columns = indexes_of(source.schema, by_);
    const std::vector<std::size_t> shown = shown_columns(source.schema);
    std::map<Row, Frame, RowLess> groups;
    for (std::size_t row = 0; row < source.rows.size(); ++row) {
      const Row key = pick(source.rows[row], key_columns);
      Frame& group = groups.try_emplace(key, no_rows(source)).first->second;
      group.rows.push_back(pick(source.rows[row], shown));
      group.keys.push_back(source.keys[row]);
      if (twins_.try_emplace(key, steps_).second) {
        order_.push_back(key);
      }
    }
    std::erase_if(twins_, [&](const auto& entry) { return !groups.contains(entry.first); });
    std::erase_if(order_, [&](const Row& key) { return !groups.contains(key); });
    std::vector<std::pair<Row, Frame>> all;
    all.reserve(order_.size());
    for (const Row& key : order_) {
      all.emplace_back(key, run(twins_.at(key), groups.at(key), inputs));
    }
    return all;
  }

  [[nodiscard]] Frame empty_result(const Inputs& inputs) const {
    Steps fresh = steps_;
    return {run(fresh, no_rows(*inputs[0]), inputs).schema};
  }

private:
  [[nodiscard]] std::vector<std::size_t> shown_columns(const Schema& schema) const {
    std::vector<std::string> names = schema.names();
    std::erase_if(
        names, [&](const auto& name) { return drop_keys_ && std::ranges::count(by_, name) > 0; });
    return indexes_of(schema, names);
  }

  [[nodiscard]] Frame no_rows(const Frame& source) const {
    return {.schema = source.schema.fields_at(shown_columns(source.schema)),
            .traits = source.traits};
  }

  static Frame run(Steps& steps, Frame frame, const Inputs& inputs) {
    auto outside = inputs.begin() + 1;
    for (Step& step : steps) {
      frame.keys.resize(frame.rows.size()); // A twin may leave them out, but the next wants some.
      Inputs own = {&frame};
      own.insert(own.end(), outside, outside + std::ssize(step.other_inputs));
      outside += std::ssize(step.other_inputs);
      frame = step.recompute(own);
    }
    return frame;
  }

  Strings by_;
  Steps steps_;
  bool drop_keys_;
  std::vector<Row> order_;
  std::map<Row, Steps, RowLess> twins_;
};

struct Partitioning {
  Strings by;
  /// Each is a transform of its own, unless they go `together`.
  Steps steps{};
  bool together = true;
  bool drop_keys = false;

  [[nodiscard]] PartitionedTable build(const std::vector<Table>& inputs) const {
    auto outside = inputs.begin() + 1;
    const auto apply = [&](const Step& step, const Table& table) {
      std::vector<Table> own = {table};
      own.insert(own.end(), outside, outside + std::ssize(step.other_inputs));
      outside += std::ssize(step.other_inputs);
      return step.build(own);
    };
    PartitionedTable result = inputs[0].partition_by(by, drop_keys);
    if (together && !steps.empty()) {
      return result.transform([&](Table table) {
        for (const Step& step : steps) {
          table = apply(step, table);
        }
        return table;
      });
    }
    for (const Step& step : steps) {
      result = result.transform([&](const Table& table) { return apply(step, table); });
    }
    return result;
  }

  /// `show` gives a table of it, and `expect` the same of the twin.
  [[nodiscard]] Step
  step(const std::string& name, const std::function<Table(const PartitionedTable&)>& show,
       const std::function<Frame(NaivePartitions&, const Inputs&)>& expect) const {
    Step result{call("partition_by", by),
                [*this, show](const std::vector<Table>& inputs) { return show(build(inputs)); },
                [twin = NaivePartitions(by, steps, drop_keys),
                 expect](const Inputs& inputs) mutable { return expect(twin, inputs); }};
    for (const Step& inner : steps) {
      result.label += " > " + inner.label;
      result.other_inputs.insert(result.other_inputs.end(), inner.other_inputs.begin(),
                                 inner.other_inputs.end());
    }
    result.label += " > " + name;
    return result;
  }
};

Step merged(const Partitioning& partitioning) {
  return partitioning.step(
      "merge", &PartitionedTable::merge, [](NaivePartitions& twin, const Inputs& inputs) {
        Frame all = twin.empty_result(inputs);
        for (auto& [key, part] : twin(inputs)) {
          part.slack.resize(part.rows.size(), std::vector<Slack>(part.schema.size()));
          all.rows.insert(all.rows.end(), part.rows.begin(), part.rows.end());
          all.slack.insert(all.slack.end(), part.slack.begin(), part.slack.end());
        }
        return all;
      });
}

Step keys_of(const Partitioning& partitioning) {
  return partitioning.step("keys", &PartitionedTable::keys,
                           [by = partitioning.by](NaivePartitions& twin, const Inputs& inputs) {
                             const Schema& schema = inputs[0]->schema;
                             Frame keys{.schema = schema.fields_at(indexes_of(schema, by)),
                                        .traits = inputs[0]->traits};
                             for (const auto& [key, part] : twin(inputs)) {
                               keys.rows.push_back(key);
                               keys.slack.emplace_back(key.size(), 0.0);
                             }
                             return keys;
                           });
}

/// The constituent of the key that is first when it is built. With no key by then, it stays empty.
Step first_constituent(const Partitioning& partitioning) {
  const auto show = [](const PartitionedTable& table) {
    const std::vector<Table> all = table.constituent_tables();
    return all.empty() ? table.merge().head(0) : all[0];
  };
  Step step = partitioning.step("first constituent", show, {});
  step.recompute =
      [twin = NaivePartitions(partitioning.by, partitioning.steps, partitioning.drop_keys),
       followed = std::optional<std::vector<Row>>()](const Inputs& inputs) mutable {
        const auto all = twin(inputs);
        if (!followed) {
          followed = all.empty() ? std::vector<Row>() : std::vector<Row>{all[0].first};
        }
        for (auto [key, part] : all) {
          if (!followed->empty() && key == followed->front()) {
            part.traits.append_only = part.traits.append_only && inputs[0]->traits.append_only;
            return part;
          }
        }
        return twin.empty_result(inputs);
      };
  return step;
}

const Twin doubled{"Twice = Qty * 2", Type::Long, [](const RowView& row) {
                     return row["Qty"].is_null() ? Value::null(Type::Long)
                                                 : Value(row["Qty"].as_long() * 2);
                   }};
const Step positive = where("Qty > 0", [](const RowView& row) {
  return !row["Qty"].is_null() && row["Qty"].as_long() > 0;
});

/// Adds the right table's count for each row's bucket.
Step join_counts(const Query& right) {
  return {"natural_join",
          [](const std::vector<Table>& in) { return in[0].natural_join(in[1], "Bucket"); },
          [](const Inputs& in) {
            std::vector<Field> fields(in[0]->schema.begin(), in[0]->schema.end());
            fields.push_back({"N", Type::Long});
            Frame result{fields, in[0]->rows, in[0]->keys};
            for (Row& row : result.rows) {
              const auto match =
                  std::ranges::find(in[1]->rows, row[in[0]->schema.index_of("Bucket")],
                                    [](const Row& counted) { return counted[0]; });
              row.push_back(match != in[1]->rows.end() ? (*match)[1] : Value::null(Type::Long));
            }
            return result;
          },
          {right | count_by("N", "Bucket")}};
}

} // namespace

TEST_CASE("partition_by gives each key its rows, in order and under their keys") {
  const Query table = input({"Sym", "Bucket", "Qty"}, not_blink);
  check({table | merged({"Sym"}), table | keys_of({{"Sym", "Bucket"}}),
         table | first_constituent({{"Sym", "Bucket"}}), table | merged({{}}),
         table | first_constituent({.by = "Bucket", .drop_keys = true}),
         table | merged({.by = "Bucket", .drop_keys = true})},
        {.rows = 60});
}

TEST_CASE("partition_by takes keys of every type, and ever-new ones") {
  for (const std::string& column : scalar_columns()) {
    const Query table = input({column, "Qty"}, {General});
    check({table | first_constituent({column}), table | keys_of({column})},
          {.rows = 30, .cycles = 10, .seeds = 2});
  }
  check({input({"Name", "Qty"}, {General}) | merged({"Name", {tail(1)}})},
        {.rows = 300, .cycles = 100, .seeds = 2});
}

TEST_CASE("a transform equals its steps run on each key alone") {
  const Query table = input({"Sym", "Name", "Qty", "Price"}, not_blink);
  const Steps ranked = {positive, update({doubled}), sort("Twice"), head(3)};
  const Steps summed = {update({doubled}), agg_by({{"sum", "Twice"}, {"last", "Name"}})};
  check({table | merged({"Sym", ranked}), table | first_constituent({"Sym", ranked}),
         table | merged({"Name", summed, false}), table | first_constituent({"Sym", summed})},
        {.rows = 50, .cycles = 16});
}

TEST_CASE("constituents grow past their packed blocks and shrink again") {
  const Query table = input({"BoolCol", "Name", "Qty"}, {General});
  check({table | merged({"BoolCol", {positive, update({doubled}), sort("Name")}}),
         table | merged({"BoolCol", {agg_by({{"sum", "Qty"}}, "Name")}})},
        {.rows = 600, .cycles = 30, .seeds = 3});
}

TEST_CASE("rowwise steps that run once for all keys give the same") {
  const Query table = input({"Sym", "Bucket", "Qty"}, not_blink);
  const Steps steps = {update({doubled}), view({"Twice"}), select({"Again = Twice"})};
  check({table | merged({"Sym", steps}), table | merged({"Sym", steps, false, true}),
         table | first_constituent({"Bucket", steps})},
        {.rows = 50, .cycles = 16});
}

TEST_CASE("positions in a transform count within each constituent") {
  const Twin position{"Nth = ii", Type::Long,
                      [](const RowView& row) { return Value(row.position); }};
  check({input({"Sym", "Qty"}, {AppendOnly}) | merged({"Sym", {update({position})}})},
        {.seeds = 4});
}

TEST_CASE("a transform joins each constituent to an outside table") {
  const Query table = input({"Sym", "Bucket", "Qty"}, not_blink);
  const Steps steps = {positive, join_counts(input({"Bucket", "Qty"}, not_blink))};
  check({table | merged({"Sym", steps}), table | first_constituent({"Sym", steps})},
        {.rows = 40, .cycles = 16});
}

TEST_CASE("merged constituents can be built upon, and partitioned again") {
  const Query table = input({"Sym", "Bucket", "Qty"}, not_blink);
  const Query tails = table | merged({"Sym", {tail(4), update({doubled})}});
  check({tails | sort("Twice"), tails | update({"Copy = Twice"}) | merged({"Bucket", {head(2)}}),
         table | sort("Qty") | merged({"Sym"}) | all_by("last", "Bucket")},
        {.rows = 50, .cycles = 16});
}

} // namespace tickgraph::harness
