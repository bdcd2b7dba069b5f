#include "tools/trace/tables.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tickgraph::trace {
namespace {

constexpr std::size_t released_to_keep = 10'000;

} // namespace

void Tables::describe(const Table& table) { tables_[table.id].table = table; }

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

std::map<std::string, TableList> Tables::by_graph() const {
  std::map<std::string, TableList> lists;
  for (const auto& [id, totals] : tables_) {
    lists[totals.table.graph].push_back(&totals);
  }
  for (auto& [graph, list] : lists) {
    std::ranges::sort(list, {}, [](const TableTotals* totals) {
      return std::pair(-totals->run_time, totals->table.id);
    });
  }
  return lists;
}

} // namespace tickgraph::trace
