#include "tools/query/describe.hpp"

#include <tickgraph/print.hpp>

namespace tickgraph {
namespace {

std::string kind_of(const Query::NamedTable& named) {
  const Table node = node_of(named.result);
  std::string kind = named.graph.empty()     ? "static"
                     : node.is_blink()       ? "blink"
                     : node.is_append_only() ? "append-only"
                                             : "ticking";
  kind += named.graph.empty() ? "" : ", graph " + named.graph;
  if (const auto* partitioned = std::get_if<PartitionedTable>(&named.result)) {
    const std::vector<std::string> keys = partitioned->key_columns();
    kind += ", partitioned";
    for (const std::string& key : keys) {
      kind += (&key == keys.data() ? " by " : " and ") + key;
    }
  }
  return kind + (std::holds_alternative<ExpandedTable>(named.result) ? ", hierarchical" : "");
}

} // namespace

std::string describe_tables(const Query& query) {
  std::string text;
  for (const Query::NamedTable& named : query.tables()) {
    std::string heading = fmt::format("{} ({}):", named.name, kind_of(named));
    for (const std::string& stage : named.recipe) {
      heading += (&stage == named.recipe.data() ? " " : ", ") + stage;
    }
    text += (text.empty() ? "" : "\n") + printable(heading) + "\n";
    for (const Field& field : schema_of(named.result)) {
      text += fmt::format("  {:<10}{}\n", field.type.name() + " ", printable(field.name));
    }
    for (const FilterPlan& plan : named.filters) {
      text += fmt::format("  filter \"{}\": {}\n", printable(plan.filter), plan.uses);
    }
  }
  return text;
}

} // namespace tickgraph
