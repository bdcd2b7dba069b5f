#pragma once

#include "actors/node.hpp"
#include "base/purger.hpp"
#include "operators/operations.hpp"

#include <tickgraph/data_index.hpp>

namespace tickgraph {

struct StaticTable;

/// The data indexes of a runtime. It keeps none alive. Threads: any.
class Indexes {
public:
  /// Makes an operator, and offers it the live indexes if the settings let its kind use them.
  /// Call it between cycles.
  OperatorPtr make(const OperationKind& kind, const Request& request);
  /// Takes note of the result of a `data_index` operation.
  void add(const Handle& table);

  [[nodiscard]] bool has(const Table& table, const Strings& key_cols);
  [[nodiscard]] std::optional<DataIndex> find(const Table& table, const Strings& key_cols);

private:
  struct Entry {
    std::weak_ptr<const KeyIndex> index;
    std::weak_ptr<Node> node;
    std::weak_ptr<StaticTable> static_table;
  };
  struct Live {
    std::shared_ptr<const KeyIndex> index;
    NodePtr node;
    std::shared_ptr<StaticTable> static_table;
    /// Of the columns that were asked for.
    std::vector<std::size_t> places{};
  };

  /// Those of tables with these rows.
  std::vector<Live> live(const TableData& table);
  std::optional<Live> match(const Table& table, const Strings& key_cols);

  std::mutex mutex_;
  std::multimap<const TrackedRows*, Entry> entries_;
  Purger purger_;
};

} // namespace tickgraph
