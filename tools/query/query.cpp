#include "tools/query/query.hpp"

#include "tools/input_file.hpp"
#include "tools/query/plan.hpp"

#include <algorithm>
#include <sstream>

namespace tickgraph {
namespace {

std::string read_text(const std::filesystem::path& path) {
  std::ostringstream text;
  text << open_for_reading(path).rdbuf();
  return std::move(text).str();
}

Settings settings_of(const Json* in_file, const QueryOptions& options) {
  Settings settings = options.runtime.settings;
  for (const Json& setting : members_of(in_file)) {
    setting.at("", [&] { settings.set(setting.key, setting.value().to_string()); });
  }
  for (const auto& [name, value] : options.settings) {
    settings.set(name, value);
  }
  return settings;
}

template <class Items, class NameOf>
[[noreturn]] void refuse_unknown(const Items& items, std::string_view name, NameOf name_of,
                                 std::string_view what) {
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), name_of);
  fail(ErrorKind::UnknownName, "unknown {} '{}'{}", what, name, suggestion(name, names));
}

} // namespace

Query::Query(std::filesystem::path file, const QueryOptions& options) : files_{std::move(file)} {
  try {
    const Json root = Json::parse(read_text(files_[0]));
    root.allow_only({"settings", "graphs", "params", "tables"});
    load_guessing(root, plan_tables(root.require("tables")), options);
  } catch (const LineError& error) {
    throw placed(error.line, error);
  }
}

void Query::load_guessing(const Json& root, const std::vector<TablePlan>& plans,
                          QueryOptions options) {
  std::set<const Json*> unstated;
  for (const TablePlan& plan : plans) {
    if (plan.source->key == "feedback" && plan.source->kind == Json::Kind::Object &&
        plan.source->find("blink") == nullptr) {
      unstated.insert(plan.source);
    }
  }
  const auto load_from = [&](Guess guess) {
    while (!load(root, plans, options, guess)) {
    }
  };
  // Blink comes first: a loop that is merged with blink rows fits either guess, but loses them by
  // the other.
  try {
    load_from({true, unstated});
  } catch (const LineError& if_blink) {
    if (unstated.empty()) {
      throw;
    }
    const std::size_t reached = stages_.size();
    try {
      load_from({false, {}});
    } catch (const LineError& otherwise) {
      // The guess that got further is the better one, so its error is the user's.
      throw LineError(stages_.size() >= reached ? otherwise : if_blink);
    }
  }
}

bool Query::load(const Json& root, const std::vector<TablePlan>& plans, QueryOptions& options,
                 Guess& guess) {
  runtime_.reset();
  graphs_.clear();
  tables_.clear();
  table_indexes_.clear();
  stages_.clear();
  loops_.clear();
  const Params params = params_of(root.find("params"), options.params);
  RuntimeOptions runtime_options = options.runtime;
  runtime_options.settings = settings_of(root.find("settings"), options);
  runtime_ = std::make_unique<Runtime>(runtime_options);
  add_graphs(root.find("graphs"));

  SourceContext sources{*runtime_, files_[0].parent_path(), params};
  sources.blink_loops = guess.blink_loops;
  // Ticking sources come first, so that `now()` in a static table knows where the clock starts.
  std::vector<std::optional<NamedTable>> ticking;
  ticking.reserve(plans.size());
  for (const TablePlan& plan : plans) {
    const bool ticks = plan.kind != nullptr && plan.kind->is_ticking;
    ticking.push_back(ticks ? std::optional(start_table(plan, sources)) : std::nullopt);
  }
  is_endless_ = sources.has_timer && !sources.has_finite_input;
  std::optional<Instant>& start = options.runtime.simulation_start;
  counts_from_epoch_ = is_endless_ && sources.has_timer_without_start && !start;
  if ((counts_from_epoch_ && options.starts_now) ||
      (!sources.feeds.empty() && !sources.has_replay && !start)) {
    start = std::chrono::system_clock::now();
    return false;
  }
  for (std::size_t index = 0; index < plans.size(); ++index) {
    add_table(plans[index], ticking[index] ? *ticking[index] : start_table(plans[index], sources),
              params);
  }
  if (!close_loops(sources, guess)) {
    return false;
  }
  files_.insert(files_.end(), sources.files_read.begin(), sources.files_read.end());
  feeds_ = std::move(sources.feeds);
  return true;
}

bool Query::close_loops(const SourceContext& sources, Guess& guess) {
  const auto source_of = [&](const OpenLoop& loop) {
    const std::string& name = loop.arguments->require("table").text();
    return loop.arguments->at("feedback", [&] { return plain_table(result(name), name); });
  };
  bool was_right = true;
  for (const OpenLoop& loop : sources.loops) {
    // Each loop changes its guess at most once, so this ends.
    if (loop.arguments->find("blink") == nullptr && source_of(loop).is_blink() != guess.at_first &&
        (guess.at_first ? guess.blink_loops.erase(loop.arguments) > 0
                        : guess.blink_loops.insert(loop.arguments).second)) {
      was_right = false;
    }
  }
  if (!was_right) {
    return false;
  }
  for (const OpenLoop& loop : sources.loops) {
    loop.arguments->at("", [&] { loop.feedback.bind(source_of(loop)); });
    loops_.push_back(loop.feedback);
  }
  return true;
}

Query::NamedTable Query::start_mirror(const TablePlan& plan) {
  const Json arguments = plan.source->keywords("table");
  const std::string& name = arguments.require("table").text();
  std::string graph;
  const StepResult copy = add_stage(plan, *plan.source, 0, [&] {
    arguments.allow_only({"table", "delay", "max_backlog"});
    MirrorOptions options;
    read_mirror_options(*plan.table, options);
    read_mirror_options(arguments, options);
    const Table& table = plain_table(read_table(name, graph), name);
    const UpdateGraph& receiver = graph_of(*plan.table);
    graph = table.is_ticking() ? receiver.name() : "";
    return receiver.mirror(table, options);
  });
  return {plan.table->key, copy, {"mirror of " + name}, graph};
}

Query::NamedTable Query::start_merge(const TablePlan& plan) {
  std::string graph;
  const StepResult merged = add_stage(plan, *plan.source, 0, [&] {
    // The first table is the one that the operation is applied to.
    std::optional<Table> first;
    Operation merge = operation_of(*plan.source, [&](const std::string& name) {
      const Table& table = plain_table(read_table(name, graph), name);
      first = first.value_or(table);
      return Argument(table);
    });
    Argument::Named arguments = *merge.arguments.named();
    const Argument::List* tables = arguments[0].second.list();
    if (!first || tables == nullptr || tables->front().table() == nullptr) {
      plan.source->refuse("{}: {} takes a list of the names of tables", plan.context(0),
                          merge.name);
    }
    arguments[0].second = Argument::List(tables->begin() + 1, tables->end());
    return first->apply({merge.name, arguments});
  });
  return {plan.table->key, merged, {plan.source->key}, graph};
}

void Query::add_graphs(const Json* graphs) {
  for (const Json& graph : members_of(graphs)) {
    GraphOptions options{.clock = Clock::Simulated};
    graph.at(fmt::format("graph '{}'", graph.key), [&] {
      graph.allow_only({"cycle"});
      if (const Json* cycle = graph.find("cycle")) {
        options.cycle = parse_duration(cycle->text());
      }
    });
    graphs_.push_back(graph.at("", [&] { return runtime_->graph(graph.key, options); }));
  }
  if (graphs_.empty()) {
    graphs_.push_back(runtime_->graph("main", {.clock = Clock::Simulated}));
  }
}

const UpdateGraph& Query::graph_of(const Json& table) const {
  const Json* name = table.find("graph");
  if (name == nullptr && graphs_.size() > 1) {
    table.refuse("the query has several graphs, so it needs a 'graph'");
  }
  if (name == nullptr) {
    return graphs_[0];
  }
  const auto found = std::ranges::find(graphs_, name->text(), &UpdateGraph::name);
  if (found == graphs_.end()) {
    name->at("", [&] { refuse_unknown(graphs_, name->text(), &UpdateGraph::name, "graph"); });
  }
  return *found;
}

StepResult Query::add_stage(const TablePlan& plan, const Json& json, std::size_t step,
                            const std::function<StepResult()>& make) {
  const std::string& name = plan.table->key;
  const std::string context = plan.context(step);
  // Traces and statistics call the last stage by the table's name, and others "name.step".
  const std::string label = step == plan.steps.size() ? name : fmt::format("{}.{}", name, step);
  StepResult result = json.at(context, make);
  stages_.push_back({node_of(result).named(label), json.line, context});
  return result;
}

const StepResult& Query::read_table(std::string_view name, std::string& graph) {
  NamedTable& parent = tables_[index_of_table(name)];
  parent.is_read = true;
  graph = graph.empty() ? parent.graph : graph;
  return parent.result;
}

Query::NamedTable Query::start_table(const TablePlan& plan, SourceContext& sources) {
  if (plan.source->key == "from") {
    std::string graph;
    const StepResult& parent = read_table(plan.source->text(), graph);
    return {plan.table->key, parent, {"from " + plan.source->text()}, graph};
  }
  if (plan.source->key == "mirror") {
    return start_mirror(plan);
  }
  if (plan.kind == nullptr) {
    return start_merge(plan);
  }
  const StepResult table = add_stage(plan, *plan.source, 0, [&] {
    sources.name = plan.table->key;
    sources.graph = plan.kind->is_ticking ? std::optional(graph_of(*plan.table)) : std::nullopt;
    return plan.kind->make(*plan.source, sources);
  });
  return {plan.table->key, table, {plan.source->key}, sources.graph ? sources.graph->name() : ""};
}

void Query::add_table(const TablePlan& plan, NamedTable table, const Params& params) {
  const auto table_by_name = [&](const std::string& name) {
    return Argument(plain_table(read_table(name, table.graph), name));
  };
  for (const Json* call : plan.steps) {
    table.result = add_stage(plan, *call, table.recipe.size(), [&] {
      return with_params_for(*call, params, [&](const Params& named) {
        return apply_step(table.result, *call, named, table_by_name);
      });
    });
    table.recipe.push_back(call->key);
    std::ranges::move(filter_plans(node_of(table.result)), std::back_inserter(table.filters));
  }
  table_indexes_[table.name] = tables_.size();
  tables_.push_back(std::move(table));
}

void Query::require_end(std::optional<Instant> until) const {
  if (is_endless_ && !until) {
    fail(ErrorKind::InvalidArgument,
         "{}: a time_table or generator never ends; say when to stop with --until",
         files_[0].string());
  }
  if (counts_from_epoch_ && until >= Instant(std::chrono::years(1))) {
    fail(ErrorKind::InvalidArgument,
         "{}: a time_table or generator would tick from 1970 on; give it a 'start_time', or use "
         "--from",
         files_[0].string());
  }
}

void Query::check_health() const {
  // The first that has failed is where the failure began, unless it came round a loop: then the
  // message is a later stage's, passed on.
  std::optional<Error> failure;
  std::string passed_on;
  for (const Stage& stage : stages_) {
    try {
      static_cast<void>(stage.table.size());
    } catch (const Error& error) {
      // The engine names the table by its label; the context says it better.
      const std::string label = fmt::format("table '{}': ", stage.table.name());
      const std::string message = error.what();
      const bool is_own = message.starts_with(label);
      if (!failure || (is_own && passed_on.ends_with(message))) {
        passed_on = message.substr(is_own ? label.size() : 0);
        failure = placed(stage.line, with_context(stage.context, {error.kind(), passed_on}));
      }
    }
  }
  if (failure) {
    throw Error(*failure);
  }
}

const StepResult& Query::result(std::string_view name) const {
  return tables_[index_of_table(name)].result;
}

std::size_t Query::index_of_table(std::string_view name) const {
  const auto found = table_indexes_.find(name);
  if (found == table_indexes_.end()) {
    refuse_unknown(tables_, name, &NamedTable::name, "table");
  }
  return found->second;
}

Error Query::placed(std::size_t line, const Error& error) const {
  return with_context(fmt::format("{}:{}", files_[0].string(), line), error);
}

} // namespace tickgraph
