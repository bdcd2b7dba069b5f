#pragma once

#include "operators/keys/rows_by_key.hpp"
#include "operators/operator.hpp"

#include <tickgraph/hierarchical_table.hpp>

namespace tickgraph {

/// The id of the key that each of `rows`, which ascend, has in the reader's columns.
Array<KeyTable::Id> ids_of(const KeyReader& reader, const KeyTable& keys,
                           std::span<const RowKey> rows);

/// The visible nodes of a hierarchy, depth first.
struct Outline {
  struct Node {
    RowKey row;
    std::uint32_t level;
    std::int32_t depth;
    bool has_children;
    bool is_expanded;
  };

  Array<Node> nodes;
  /// For each level, frozen, the hierarchy's columns, with null pointers for those that it lacks.
  std::vector<TablePtr> tables;
};

/// A tree or a rollup: each node is a row of one of its levels' tables. Its operator keeps an index
/// from each node to its children, so an outline costs by the nodes that it shows.
class Hierarchy : public TrackedRows {
public:
  using Id = KeyTable::Id;

  struct Level {
    TablePtr table;
    /// For each column of the hierarchy, the table's that fills it. Otherwise it is null there.
    std::vector<std::optional<std::size_t>> columns;
  };

  /// What a reader needs besides an outline. It never changes.
  struct Shape {
    Schema schema;
    std::vector<std::string> key_columns;
    bool is_rollup = false;
  };

  static const Hierarchy& of(const TableData& table) {
    return static_cast<const Hierarchy&>(*table.tracked);
  }

  Hierarchy(const Hierarchy&) = delete;
  Hierarchy& operator=(const Hierarchy&) = delete;
  virtual ~Hierarchy() = default;

  [[nodiscard]] const Shape& shape() const { return shape_; }
  /// Only between cycles.
  [[nodiscard]] Outline outline(const Expansion& expansion) const;

protected:
  /// A node, by the level and the key of its children.
  using NodeId = std::pair<std::uint32_t, Id>;
  struct Children {
    NodeId parent;
    const KeyRows* rows;
  };

  Hierarchy() = default;

  [[nodiscard]] virtual RowSet roots() const = 0;
  /// For each of `rows`, or none at all if their level has only leaves.
  [[nodiscard]] virtual std::vector<Children> children_of(std::uint32_t level,
                                                          std::span<const RowKey> rows) const = 0;
  /// Calls `open` for the node with this key and then its ancestors, until that returns false.
  virtual void for_each_on_path(const Row& key, const std::function<bool(NodeId)>& open) const = 0;

  /// The id of a key that a user gave, for the first of the key columns, or `no_id`.
  [[nodiscard]] Id id_of(const KeyTable& keys, std::span<const Value> key) const;

  Shape shape_;
  std::vector<Level> levels_;
};

/// The columns `__DEPTH__` and `__EXPANDED__`, and then those of `schema`.
Batch read_outline(const Outline& outline, const Schema& schema);

/// Throws if a column is named like one of those two.
void check_outline_names(const Schema& schema);

OperatorPtr make_tree(const EnvironmentPtr& environment, const TablePtr& source,
                      const std::string& id_col, const std::string& parent_col,
                      bool promote_orphans);

struct Request;
/// Takes the arguments that "rollup" declares.
OperatorPtr make_rollup(const Request& request);

} // namespace tickgraph
