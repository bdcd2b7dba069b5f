#include "tools/query/plan.hpp"

#include "tools/query/steps.hpp"

#include <algorithm>
#include <map>

namespace tickgraph {
namespace {

TablePlan plan_table(const Json& table) {
  std::vector<std::string> sources = {"from", "mirror", "merge", "merge_sorted"};
  for (const SourceKind& kind : source_kinds()) {
    sources.emplace_back(kind.name);
  }
  std::vector<std::string> keys = sources;
  keys.insert(keys.end(), {"steps", "graph"});
  if (table.find("mirror") != nullptr) {
    keys.insert(keys.end(), {"delay", "max_backlog"});
  }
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
  if (const Json* graph = table.find("graph"); graph != nullptr && plan.source->key != "mirror" &&
                                               (plan.kind == nullptr || !plan.kind->is_ticking)) {
    graph->refuse("only a ticking source or a mirror takes a 'graph'; other tables follow theirs");
  }
  if (const Json* steps = table.find("steps")) {
    plan.steps = calls_of(*steps);
  }
  return plan;
}

/// A table's name, and where it stands.
struct Read {
  std::string name;
  const Json* place;
};

std::vector<Read> tables_read_by(const TablePlan& plan) {
  std::vector<Read> reads;
  const auto add_reads_of = [&](const Json& call, std::size_t step) {
    call.at(plan.context(step), [&] {
      for_each_table_in(call, [&](const std::string& name, const Json& place) {
        reads.push_back({name, &place});
      });
    });
  };
  if (plan.source->key == "from") {
    reads.push_back({plan.source->text(), plan.source});
  } else if (plan.source->key == "mirror") {
    reads.push_back({plan.source->keywords("table").require("table").text(), plan.source});
  } else if (plan.kind == nullptr) {
    add_reads_of(*plan.source, 0);
  }
  for (std::size_t step = 0; step < plan.steps.size(); ++step) {
    add_reads_of(*plan.steps[step], step + 1);
  }
  return reads;
}

} // namespace

std::string TablePlan::context(std::size_t step) const {
  return fmt::format("table '{}'", table->key) + (step > 0 ? fmt::format(", step {}", step) : "");
}

std::vector<TablePlan> plan_tables(const Json& tables) {
  enum class Progress : std::uint8_t { Waiting, OnPath, Placed };
  struct Entry {
    TablePlan plan;
    Progress progress = Progress::Waiting;
    /// Those that are still to be placed before it, the first last.
    std::vector<Read> reads{};
  };
  constexpr std::size_t most_tables = 100'000;
  if (tables.members().size() > most_tables) {
    tables.refuse("the query has {} tables, and the limit is {}", tables.members().size(),
                  most_tables);
  }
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

  std::vector<TablePlan> ordered;
  std::vector<Entry*> path;
  const auto enter = [&](Entry& entry) {
    if (entry.progress == Progress::Waiting) {
      entry.progress = Progress::OnPath;
      entry.reads = tables_read_by(entry.plan);
      std::ranges::reverse(entry.reads);
      path.push_back(&entry);
    }
  };
  for (const std::string& name : names) {
    for (enter(entries[name]); !path.empty();) {
      Entry& entry = *path.back();
      if (entry.reads.empty()) {
        entry.progress = Progress::Placed;
        ordered.push_back(entry.plan);
        path.pop_back();
        continue;
      }
      const Read read = entry.reads.back();
      entry.reads.pop_back();
      const auto parent = entries.find(read.name);
      if (parent == entries.end()) {
        read.place->refuse("table '{}': unknown table '{}'{}", entry.plan.table->key, read.name,
                           suggestion(read.name, names));
      }
      if (parent->second.progress == Progress::OnPath) {
        std::string loop;
        for (const Entry* link : std::span(std::ranges::find(path, &parent->second), path.end())) {
          loop += link->plan.table->key + " -> ";
        }
        read.place->refuse(
            "tables read each other in a loop: {}{}; only a feedback source can close one", loop,
            read.name);
      }
      enter(parent->second);
    }
  }
  return ordered;
}

} // namespace tickgraph
