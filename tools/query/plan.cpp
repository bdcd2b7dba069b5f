#include "tools/query/plan.hpp"

#include <algorithm>
#include <map>

namespace tickgraph {
namespace {

TablePlan plan_table(const Json& table) {
  std::vector<std::string> sources = {"from"};
  for (const SourceKind& kind : source_kinds()) {
    sources.emplace_back(kind.name);
  }
  std::vector<std::string> keys = sources;
  keys.insert(keys.end(), {"steps", "graph"});
  table.allow_only(keys);

  TablePlan plan{&table, nullptr, nullptr, {}};
  for (const Json& member : table.members()) {
    if (std::ranges::find(sources, member.key) == sources.end()) {
      continue;
    }
    if (plan.source != nullptr) {
      member.refuse("it has two sources, '{}' and '{}'", plan.source->key, member.key);
    }
    plan.source = &member;
  }
  if (plan.source == nullptr) {
    table.refuse("it has no source{}", suggestion("", sources));
  }
  const auto kind = std::ranges::find(source_kinds(), plan.source->key, &SourceKind::name);
  plan.kind = kind != source_kinds().end() ? &*kind : nullptr;
  if (const Json* graph = table.find("graph");
      graph != nullptr && (plan.kind == nullptr || !plan.kind->is_ticking)) {
    graph->refuse("only a ticking source takes a 'graph'; other tables follow theirs");
  }
  if (const Json* steps = table.find("steps")) {
    plan.steps = steps->items();
  }
  for (const Json& step : plan.steps) {
    if (step.kind != Json::Kind::Object || step.children.size() != 1) {
      step.refuse(R"(step {} must be an object with one key, like {{"where": "X > 0"}})",
                  &step - plan.steps.data() + 1);
    }
  }
  return plan;
}

} // namespace

std::vector<TablePlan> plan_tables(const Json& tables) {
  enum class Progress : std::uint8_t { Waiting, OnPath, Placed };
  struct Entry {
    TablePlan plan;
    Progress progress = Progress::Waiting;
  };
  std::map<std::string, Entry> entries;
  std::vector<std::string> names;
  for (const Json& table : tables.members()) {
    if (table.key.empty() || table.key.find('=') != std::string::npos) {
      table.refuse("a table's name cannot be empty or hold '='");
    }
    names.push_back(table.key);
    entries[table.key] = {
        table.at(fmt::format("table '{}'", table.key), [&] { return plan_table(table); })};
  }
  if (names.empty()) {
    tables.refuse("the query has no tables");
  }

  const auto parent_of = [&](const TablePlan& plan) -> Entry* {
    if (plan.kind != nullptr) {
      return nullptr;
    }
    const auto parent = entries.find(plan.source->text());
    if (parent == entries.end()) {
      plan.source->refuse("table '{}': unknown table '{}'{}", plan.table->key, plan.source->text(),
                          suggestion(plan.source->text(), names));
    }
    return &parent->second;
  };
  std::vector<TablePlan> ordered;
  for (const std::string& name : names) {
    std::vector<Entry*> path;
    Entry* entry = &entries[name];
    for (; entry != nullptr && entry->progress == Progress::Waiting;
         entry = parent_of(entry->plan)) {
      path.emplace_back(entry)->progress = Progress::OnPath;
    }
    if (entry != nullptr && entry->progress == Progress::OnPath) {
      std::string loop;
      for (const Entry* link : std::span(std::ranges::find(path, entry), path.end())) {
        loop += link->plan.table->key + " -> ";
      }
      entry->plan.source->refuse("tables read each other in a loop: {}{}", loop,
                                 entry->plan.table->key);
    }
    for (; !path.empty(); path.pop_back()) {
      path.back()->progress = Progress::Placed;
      ordered.push_back(path.back()->plan);
    }
  }
  return ordered;
}

} // namespace tickgraph
