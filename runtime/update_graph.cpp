#include "base/errors.hpp"
#include "base/json_text.hpp"
#include "operators/source/sources.hpp"
#include "runtime/engine.hpp"

#include <tickgraph/rows_source.hpp>

#include <algorithm>
#include <cmath>

namespace tickgraph {
namespace {

void check_has_columns(const Schema& schema) {
  if (schema.size() == 0) {
    fail(ErrorKind::InvalidArgument, "a table that takes rows needs at least one column");
  }
}

} // namespace

const std::string& UpdateGraph::name() const { return graph_->name; }

Publisher UpdateGraph::publisher(const Schema& schema) const {
  check_has_columns(schema);
  return Publisher(Table(engine_->create(engine_->new_node("publisher"), graph_, {}, [&](auto) {
    return make_stream_source(engine_->environment(), schema, Growth::Blink);
  })));
}

InputTable UpdateGraph::input_table(const Schema& schema, const Strings& key_cols) const {
  check_has_columns(schema);
  Schema key_schema(schema.fields_at(schema.indexes_of(key_cols)));
  Table table(engine_->create(engine_->new_node("input_table"), graph_, {}, [&](auto) {
    return key_cols.empty() ? make_stream_source(engine_->environment(), schema, Growth::AppendOnly)
                            : make_keyed_source(engine_->environment(), schema, key_cols);
  }));
  return {std::move(table), std::move(key_schema)};
}

Table UpdateGraph::time_table(Duration period, std::optional<Instant> start_time,
                              bool blink_table) const {
  const NodePtr node =
      engine_->new_node("time_table", fmt::format(R"({{"period":"{}"}})", to_string(period)));
  return Table(engine_->create(node, graph_, {}, [&](auto) {
    return make_time_table(engine_->environment(), {period, start_time, blink_table,
                                                    engine_->simulation().halt_of(*graph_)});
  }));
}

Table UpdateGraph::generator(const GeneratorOptions& options) const {
  if (std::isnan(options.rate) || options.rate < 1e-9 || options.rate > 1e9) {
    fail(ErrorKind::InvalidArgument, "the rate is {} but must be from 1e-9 to 1e9 rows a second",
         options.rate);
  }
  if (options.rows.value_or(0) < 0) {
    fail(ErrorKind::InvalidArgument, "the number of rows cannot be negative");
  }
  const NodePtr node = engine_->new_node(
      "generator", fmt::format(R"({{"rate":{},"poisson":{}}})", options.rate, options.poisson));
  const Timer timer{Duration(std::llround(1e9 / options.rate)),
                    options.start_time,
                    options.blink,
                    engine_->simulation().halt_of(*graph_),
                    options.rows,
                    options.poisson ? std::optional(engine_->random_seed(*node)) : std::nullopt};
  const Table times(engine_->create(
      node, graph_, {}, [&](auto) { return make_time_table(engine_->environment(), timer); }));
  return options.columns.empty() ? times : times.update(options.columns, options.params);
}

Table UpdateGraph::replay(std::unique_ptr<BatchSource> source, const ReplayOptions& options) const {
  std::vector<std::unique_ptr<BatchSource>> sources;
  sources.push_back(std::move(source));
  return replay(std::move(sources), options);
}

Table UpdateGraph::replay(std::vector<std::unique_ptr<BatchSource>> sources,
                          const ReplayOptions& options) const {
  if (sources.empty() || std::count(sources.begin(), sources.end(), nullptr) > 0) {
    fail(ErrorKind::InvalidArgument, "replay needs a source");
  }
  std::string files;
  for (auto& source : sources) {
    const std::string file = source->name();
    files += (files.empty() ? "" : ",") + json_string(file);
    try {
      const std::size_t time_column = source->schema().index_of(options.time);
      source = with_instants(std::move(source), time_column, options.unit);
    } catch (const Error& error) {
      throw with_context(file, error);
    }
    if (options.sort) {
      source =
          std::make_unique<RowsSource>(file, engine_->read(*source).sort(options.time).snapshot());
    }
  }
  files = sources.size() > 1 ? "[" + files + "]" : files;
  std::unique_ptr<BatchSource> source = in_time_order(std::move(sources), options.time);
  const std::size_t time_column = source->schema().index_of(options.time);
  // Reading the first rows here keeps the file from holding up the graph.
  OperatorPtr replay =
      make_replay(engine_->environment(), std::move(source), time_column, options.blink);
  const NodePtr node = engine_->new_node(
      "replay", fmt::format(R"({{"file":{},"time":{},"unit":{},"blink":{},"sort":{}}})", files,
                            json_string(options.time),
                            options.unit.empty() ? "null" : json_string(options.unit),
                            options.blink, options.sort));
  return Table(engine_->create(node, graph_, {}, [&](auto) { return std::move(replay); }));
}

void UpdateGraph::step() const {
  switch (graph_->options.clock) {
  case Clock::Wall:
    fail(ErrorKind::InvalidArgument,
         "graph '{}' is on the wall clock and steps by itself; flush waits for its next cycle",
         name());
  case Clock::Simulated:
    engine_->simulation().step(*graph_);
    break;
  case Clock::Manual:
    graph_->step(std::nullopt);
  }
}

void UpdateGraph::flush() const {
  if (graph_->options.clock != Clock::Simulated) {
    graph_->flush();
  } else if (!graph_->input.empty()) {
    step();
  } else {
    // Another thread may be in the cycle that has the rows.
    graph_->inspect("flush", [](const GraphView&) {});
  }
}

Instant UpdateGraph::now() const { return graph_->status().time; }

GraphStats UpdateGraph::stats() const { return graph_->stats(); }

std::vector<TableStats> UpdateGraph::table_stats() const {
  std::vector<TableStats> stats;
  graph_->inspect("table_stats", [&](const GraphView& view) { stats = view.table_stats(); });
  return stats;
}

void UpdateGraph::stop() const { graph_->stop(); }

} // namespace tickgraph
