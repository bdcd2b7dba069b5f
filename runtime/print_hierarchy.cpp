#include "storage/print.hpp"

#include <tickgraph/hierarchical_table.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>

namespace tickgraph {
namespace {

/// Deeper nodes show their depth as a number, so that their labels still fit.
constexpr std::size_t deepest_indent = 16;

/// The mark comes before the label, so that no text can pass for another depth.
std::string outline_entry(std::size_t depth, const Value& is_expanded, const std::string& label) {
  const char mark = is_expanded.is_null() ? '.' : is_expanded.as_bool() ? '-' : '+';
  return fmt::format("{:{}}{}{} {}", "", 2 * std::min(depth, deepest_indent),
                     depth > deepest_indent ? fmt::format("{} ", depth) : "", mark, label);
}

/// `rows` with the outline in place of the keys and of the two columns that it shows.
Batch with_outline(const HierarchicalSnapshot& snapshot, const Batch& rows) {
  const std::vector<std::string>& keys = snapshot.key_columns;
  const std::string heading = fmt::to_string(fmt::join(keys, " / "));
  std::vector<std::vector<Value>> labels;
  labels.reserve(keys.size());
  for (const std::string& key : keys) {
    labels.push_back(rows.column(key).values());
  }
  const std::vector<Value> depths = rows.column(HierarchicalSnapshot::depth_column).values();
  const std::vector<Value> states = rows.column(HierarchicalSnapshot::expanded_column).values();
  std::vector<std::string> entries(rows.size());
  for (std::size_t row = 0; row < entries.size(); ++row) {
    const auto depth = static_cast<std::size_t>(depths[row].as_long());
    const std::string label = !snapshot.is_rollup    ? cell_text(labels[0][row])
                              : depth == 0           ? "(total)"
                              : depth <= keys.size() ? cell_text(labels[depth - 1][row])
                                                     : "";
    entries[row] = outline_entry(depth, states[row], label);
  }
  std::vector<Column> columns = {Column(heading.empty() ? "(level)" : heading, entries)};
  for (const Column& column : std::span(rows.columns()).subspan(2)) {
    if (std::ranges::find(keys, column.name()) == keys.end()) {
      columns.push_back(column);
    }
  }
  return Batch(std::move(columns));
}

} // namespace

std::string to_string(const HierarchicalSnapshot& snapshot, const PrintOptions& options) {
  return print_ends(snapshot.rows.size(), options, [&](std::size_t first, std::size_t count) {
    return with_outline(snapshot, snapshot.rows.slice(first, count));
  });
}

std::ostream& operator<<(std::ostream& stream, const HierarchicalSnapshot& snapshot) {
  return stream << to_string(snapshot);
}

} // namespace tickgraph
