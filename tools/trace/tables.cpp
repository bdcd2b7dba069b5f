#include "tools/trace/tables.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tickgraph::trace {
namespace {

constexpr std::size_t released_to_keep = 10'000;
constexpr std::size_t longest_text = 400;

void shorten(std::string& text) {
  if (text.size() > longest_text) {
    text = text.substr(0, longest_text) + "...";
  }
}

} // namespace

void Tables::describe(const Table& table) {
  Table& kept = tables_[table.id].table = table;
  shorten(kept.name);
  shorten(kept.arguments_json);
}

void Tables::release(TableId id) {
  if (!std::exchange((*this)[id].is_released, true)) {
    released_.push_back(id);
  }
  if (released_.size() == 2 * released_to_keep) {
    std::ranges::sort(released_, std::greater(),
                      [&](TableId other) { return tables_.at(other).run_time; });
    for (; released_.size() > released_to_keep; released_.pop_back()) {
      tables_.erase(released_.back());
    }
  }
}

TableTotals& Tables::operator[](TableId id) {
  const auto [entry, is_new] = tables_.try_emplace(id);
  if (is_new) {
    entry->second.table.id = id;
    entry->second.table.name = fmt::format("#{}", id);
  }
  return entry->second;
}

const TableTotals* Tables::find(TableId id) const {
  const auto found = tables_.find(id);
  return found != tables_.end() ? &found->second : nullptr;
}

std::string Tables::name(TableId id) const {
  const TableTotals* totals = find(id);
  return totals != nullptr ? totals->table.name : fmt::format("#{}", id);
}

std::string Tables::label(TableId id) const {
  const TableTotals* totals = find(id);
  return fmt::format("{} '{}'", totals != nullptr && totals->is_listener ? "listener" : "table",
                     name(id));
}

std::vector<const TableTotals*> Tables::of_graph(const std::string& graph) const {
  std::vector<const TableTotals*> found;
  for (const auto& [id, totals] : tables_) {
    if (totals.table.graph == graph) {
      found.push_back(&totals);
    }
  }
  std::ranges::sort(found, {}, [](const TableTotals* totals) {
    return std::pair(-totals->run_time, totals->table.id);
  });
  return found;
}

} // namespace tickgraph::trace
