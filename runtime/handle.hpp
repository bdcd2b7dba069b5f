#pragma once

#include "actors/actor_system.hpp"
#include "base/purger.hpp"

#include <unordered_map>

namespace tickgraph {

class Engine;

/// A static table, and the static tables that were made from it and are still in use.
struct StaticTable {
  TablePtr data;
  NodePtr node;
  std::mutex memo_mutex;
  std::unordered_map<std::string, std::weak_ptr<StaticTable>> memo;
  Purger purger;
};

struct Recorded;

/// What the copies of one `Table` or `Listener` share.
struct Handle {
  std::shared_ptr<Engine> engine;
  NodePtr node;
  /// Null for a ticking table.
  std::shared_ptr<StaticTable> static_table;
  std::mutex mutex;
  /// Set if the handles hold the node, and no scope does for them.
  Reference own;
  /// Set for a stand-in inside a transform's function, which is in no graph and has no rows.
  std::shared_ptr<const Recorded> recorded;
  /// The most levels between it and a source, or a static table that stores all its columns. It
  /// bounds how deep reads, freezes and destructors of columns nest.
  std::size_t depth = 0;

  [[nodiscard]] bool is_stand_in() const { return recorded != nullptr; }
  /// Calls `read` with its table and the step, between cycles.
  void inspect(std::string_view what,
               const std::function<void(const TableData&, std::int64_t)>& read) const;
};

using HandlePtr = std::shared_ptr<Handle>;

/// The graph that the ticking ones among these tables are in, if any. Throws if they are in
/// several, or if one is a stand-in.
std::shared_ptr<Graph> graph_of(std::span<const HandlePtr> tables);

/// The greatest depth among `tables`.
std::size_t depth_of(std::span<const HandlePtr> tables);
/// The depth of a table so many levels below `parents`. Throws if that is too deep for the stack.
std::size_t depth_below(std::span<const HandlePtr> parents, std::size_t levels);

} // namespace tickgraph
