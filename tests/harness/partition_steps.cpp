#include "tests/harness/partition_steps.hpp"

#include <tickgraph/partitioned_table.hpp>

#include <algorithm>
#include <map>

namespace tickgraph::harness {
namespace {

using Steps = std::vector<Step>;
using Inputs = std::vector<const Frame*>;

/// What a partitioned table must hold. Each key runs its own copy of the steps' twins.
class NaivePartitions {
public:
  explicit NaivePartitions(const Partitioning& partitioning)
      : by_(partitioning.by), steps_(partitioning.steps), drop_keys_(partitioning.drop_keys) {}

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
    bool has_keys = true;
    for (Step& step : steps) {
      has_keys = has_keys && frame.keys.size() == frame.rows.size();
      frame.keys.resize(frame.rows.size()); // A twin may leave them out, but the next wants some.
      Inputs own = {&frame};
      own.insert(own.end(), outside, outside + std::ssize(step.other_inputs));
      outside += std::ssize(step.other_inputs);
      frame = step.recompute(own);
    }
    frame.keys.resize(has_keys ? frame.keys.size() : 0);
    return frame;
  }

  Strings by_;
  Steps steps_;
  bool drop_keys_;
  std::vector<Row> order_;
  std::map<Row, Steps, RowLess> twins_;
};

PartitionedTable build(const Partitioning& partitioning, const std::vector<Table>& inputs) {
  const Steps& steps = partitioning.steps;
  auto outside = inputs.begin() + 1;
  const auto apply = [&](const Step& step, const Table& table) {
    std::vector<Table> own = {table};
    own.insert(own.end(), outside, outside + std::ssize(step.other_inputs));
    outside += std::ssize(step.other_inputs);
    return step.build(own);
  };
  PartitionedTable result = inputs[0].partition_by(partitioning.by, partitioning.drop_keys);
  if (partitioning.together && !steps.empty()) {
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
Step shown_by(const Partitioning& partitioning, const std::string& name,
              const std::function<Table(const PartitionedTable&)>& show,
              const std::function<Frame(NaivePartitions&, const Inputs&)>& expect) {
  Step result{call("partition_by", partitioning.by),
              [=](const std::vector<Table>& inputs) { return show(build(partitioning, inputs)); },
              [twin = NaivePartitions(partitioning), expect](const Inputs& inputs) mutable {
                return expect(twin, inputs);
              }};
  for (const Step& inner : partitioning.steps) {
    result.label += " > " + inner.label;
    result.other_inputs.insert(result.other_inputs.end(), inner.other_inputs.begin(),
                               inner.other_inputs.end());
  }
  result.label += " > " + name;
  return result;
}

} // namespace

Step merged(const Partitioning& partitioning) {
  return shown_by(partitioning, "merge", &PartitionedTable::merge,
                  [](NaivePartitions& twin, const Inputs& inputs) {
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
  return shown_by(partitioning, "keys", &PartitionedTable::keys,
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

Step first_constituent(const Partitioning& partitioning) {
  const auto show = [](const PartitionedTable& table) {
    const std::vector<Table> all = table.constituent_tables();
    return all.empty() ? table.merge().head(0) : all[0];
  };
  Step step = shown_by(partitioning, "first constituent", show, {});
  step.recompute = [twin = NaivePartitions(partitioning),
                    followed = std::optional<std::vector<Row>>()](const Inputs& inputs) mutable {
    const auto all = twin(inputs);
    if (!followed) {
      followed = all.empty() ? std::vector<Row>() : std::vector<Row>{all[0].first};
    }
    for (auto [key, part] : all) {
      if (!followed->empty() && !RowLess()(key, followed->front()) &&
          !RowLess()(followed->front(), key)) {
        part.traits.append_only = part.traits.append_only && inputs[0]->traits.append_only;
        return part;
      }
    }
    return twin.empty_result(inputs);
  };
  return step;
}

} // namespace tickgraph::harness
