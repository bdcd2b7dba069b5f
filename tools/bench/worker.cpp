// The benchmark's worker for tickgraph. See protocol.py.

#include "bare_loops.hpp"
#include "checksum.hpp"
#include "tools/query/steps.hpp"

#include <tickgraph/connectors.hpp>
#include <tickgraph/tickgraph.hpp>

#include <nlohmann/json.hpp>

#include <ctime>
#include <functional>
#include <iostream>
#include <map>
#include <thread>

namespace tickgraph::bench {
namespace {

using Message = nlohmann::json;
using Names = std::vector<std::string>;
using Timer = std::chrono::steady_clock;

double seconds(Timer::duration duration) { return std::chrono::duration<double>(duration).count(); }

/// The steps of a query file, and the tables that they may name.
struct Steps {
  std::map<std::string, Table> tables;

  [[nodiscard]] StepResult apply(StepResult input, const Json& steps) const {
    for (const Json* call : calls_of(steps)) {
      input = apply_step(input, *call, {},
                         [&](const std::string& name) { return Argument(tables.at(name)); });
    }
    return input;
  }
};

Json parsed(const Message& steps) { return Json::parse(steps.dump()); }

/// Without the columns that place a hierarchy's nodes.
Batch plain_columns(const Batch& rows) {
  std::vector<Column> columns = rows.columns();
  std::erase_if(columns, [](const Column& column) { return column.name().starts_with("__"); });
  return Batch(std::move(columns));
}

/// The source table of a ticking workload, and its writes with their batches ready.
struct Feed {
  Table table;
  /// One for each cycle.
  std::vector<std::function<void()>> writes{};
};

/// Also runs the cycle that loads the first rows.
Feed make_feed(const UpdateGraph& graph, const Table& data, const Message& request) {
  const Batch rows = data.view(request.at("columns").get<Names>()).snapshot().batch();
  const Names key_cols = request.at("key_cols");
  std::shared_ptr<InputTable> input;
  std::shared_ptr<Writer> writer;
  if (request.at("mode") == "blink") {
    writer = std::make_shared<Publisher>(graph.publisher(rows.schema()));
  } else {
    writer = input = std::make_shared<InputTable>(graph.input_table(rows.schema(), key_cols));
  }

  std::size_t first = request.at("first_rows");
  writer->add(rows.slice(0, first));
  graph.step();

  Feed feed{writer->table()};
  const std::size_t cycle_rows = request.at("cycle_rows");
  for (const bool deletes : request.at("cycle_deletes")) {
    if (deletes) {
      const Table keys = data.view(request.at("deleted_keys").get<Names>());
      feed.writes.emplace_back([input, batch = keys.snapshot().slice(first, cycle_rows).batch()] {
        input->remove(batch);
      });
    } else {
      feed.writes.emplace_back(
          [writer, batch = rows.slice(first, cycle_rows)] { writer->add(batch); });
    }
    first += cycle_rows;
  }
  return feed;
}

/// Chains of ten tables, whose sources get no rows.
std::vector<Table> quiet_tables(const UpdateGraph& graph, std::size_t count) {
  std::vector<Table> tables;
  tables.reserve(count);
  for (std::size_t table = 0; table < count; ++table) {
    tables.push_back(table % 10 == 0 ? graph.publisher({{"Price", Type::Double}}).table()
                                     : tables.back().where("Price > 0"));
  }
  return tables;
}

class Worker {
public:
  Message serve(const Message& request) {
    Message reply;
    if (request.at("mode") == "idle") {
      run_idle(request, reply);
      return reply;
    }
    if (request.at("mode") == "threads") {
      return {{"seconds", seconds_on_threads(request)}};
    }
    if (request.at("mode") == "bare") {
      const BareLoop loop = bare_loop(request.at("query"), columns_of(request).snapshot().batch());
      const auto start = Timer::now();
      loop();
      return {{"seconds", seconds(Timer::now() - start)}};
    }
    const bool ticking = request.contains("cycle_rows");
    const Batch result = ticking ? run_ticking(request, reply) : run_static(request, reply);
    if (request.at("checksum")) {
      const Checksum parts = checksum(result, request.at("ordered"), request.at("inexact"));
      reply["checksum"] = {{"rows", result.size()},
                           {"content", parts.content},
                           {"order", parts.order},
                           {"sums", parts.sums}};
    }
    return reply;
  }

private:
  /// Each file is loaded once.
  const Table& loaded(const std::string& file) {
    if (!files_.contains(file)) {
      files_.emplace(file, read_parquet(runtime_, file).select());
    }
    return files_.at(file);
  }

  const Table& data(const Message& request) { return loaded(request.at("file")); }

  Steps with_lookups(const Message& request) {
    Steps steps;
    for (const auto& lookup : request.at("lookups").items()) {
      const std::string file = lookup.value();
      steps.tables.emplace(lookup.key(), request.at("mode") == "file" ? read_parquet(runtime_, file)
                                                                      : loaded(file));
    }
    return steps;
  }

  Table columns_of(const Message& request) {
    return data(request).view(request.at("columns").get<Names>());
  }

  Table read(const Message& request) {
    const std::string file = request.at("file");
    return format_of(file) == FileFormat::Csv
               ? read_csv(runtime_, file)
               : read_parquet(runtime_, file, {.columns = request.at("columns")});
  }

  UpdateGraph new_graph(const GraphOptions& options) {
    return runtime_.graph("run" + std::to_string(++graphs_), options);
  }

  Batch run_static(const Message& request, Message& reply) {
    const Json calls = parsed(request.at("steps"));
    std::optional<Table> source;
    std::optional<Steps> steps;
    if (request.at("mode") != "file") {
      source = columns_of(request);
      steps = with_lookups(request);
    }
    const auto start = Timer::now();
    if (!source) {
      source = read(request);
      steps = with_lookups(request);
    }
    const StepResult result = steps.value().apply(*source, calls);
    Batch rows = rows_of(result);
    reply["seconds"] = seconds(Timer::now() - start);
    return rows;
  }

  Batch run_ticking(const Message& request, Message& reply) {
    const UpdateGraph graph = new_graph({.clock = Clock::Manual});
    const std::vector<Table> quiet = quiet_tables(graph, request.value("quiet_tables", 0U));
    const Feed feed = make_feed(graph, data(request), request);
    Steps steps = with_lookups(request);
    for (const Message& branch : request.at("branches")) {
      steps.tables.emplace(branch.begin().key(),
                           std::get<Table>(steps.apply(feed.table, parsed(branch.front()))));
    }
    const StepResult result = steps.apply(feed.table, parsed(request.at("steps")));
    Timer::time_point read_at;
    std::optional<Listener> listener;
    if (const Table* table = std::get_if<Table>(&result)) {
      listener.emplace(table->listen([&](const Update& update) {
        if (!update.is_first()) {
          const Batch added = update.added().batch();
          const Batch modified = update.modified().batch();
          read_at = Timer::now();
        }
      }));
    }

    std::vector<double> latencies;
    latencies.reserve(feed.writes.size());
    runtime_.trace({.file = request.value("trace", "")});
    const auto start = Timer::now();
    for (const auto& write : feed.writes) {
      const auto written_at = Timer::now();
      write();
      graph.step();
      if (read_at > written_at) {
        latencies.push_back(seconds(read_at - written_at));
      }
    }
    // Waits for the rest of a trace to be written.
    runtime_.trace({});
    const auto cycles_end = Timer::now();
    // A hierarchy has no listener, so this is when it is read.
    const Batch rows = !listener || request.at("checksum") ? rows_of(result) : Batch();
    reply["seconds"] = seconds((listener ? cycles_end : Timer::now()) - start);
    reply["latencies"] = latencies;
    graph.stop();
    return plain_columns(rows);
  }

  /// Times a static query in a runtime of its own.
  double seconds_on_threads(const Message& request) {
    Runtime runtime({.threads = request.at("threads").get<std::size_t>()});
    const Table source = runtime.new_table(columns_of(request).snapshot().batch());
    const Json steps = parsed(request.at("steps"));
    const auto start = Timer::now();
    const StepResult result = Steps().apply(source, steps);
    return seconds(Timer::now() - start);
  }

  void run_idle(const Message& request, Message& reply) {
    const std::chrono::milliseconds cycle(request.at("cycle_ms").get<int>());
    const UpdateGraph graph = new_graph({.cycle = cycle});
    const Publisher source = graph.publisher(columns_of(request).schema());
    const StepResult result = Steps().apply(source.table(), parsed(request.at("steps")));

    const auto start = Timer::now();
    const std::clock_t cpu_before = std::clock();
    std::this_thread::sleep_for(cycle * request.at("cycles").get<int>());
    reply["cpu"] = static_cast<double>(std::clock() - cpu_before) / CLOCKS_PER_SEC;
    reply["seconds"] = seconds(Timer::now() - start);
    graph.stop();
  }

  Runtime runtime_{{.settings = {.memoize_results = false}}};
  std::map<std::string, Table> files_;
  int graphs_ = 0;
};

void serve_requests() {
  Worker worker;
  Message greeting = {{"version", TICKGRAPH_VERSION}};
  for (const char* mode :
       {"static", "file", "append_only", "keyed", "blink", "merge", "idle", "threads", "bare"}) {
    greeting["forms"][mode] = {"default"};
  }
  // Reading from `cin` flushes `cout`.
  std::cout << greeting << '\n';
  for (std::string line; std::getline(std::cin, line);) {
    try {
      std::cout << worker.serve(Message::parse(line)) << '\n';
    } catch (const Error& error) {
      std::cout << Message{{"error", error.what()}} << '\n';
    }
  }
}

} // namespace
} // namespace tickgraph::bench

int main() {
  try {
    tickgraph::bench::serve_requests();
  } catch (const std::exception& error) {
    std::cerr << "tickgraph-bench: " << error.what() << '\n';
    return 1;
  }
}
