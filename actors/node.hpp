#pragma once

#include "base/trace.hpp"
#include "recycler/heap.hpp"
#include "storage/table_data.hpp"

#include <tickgraph/error.hpp>
#include <tickgraph/pushdown.hpp>

#include <atomic>
#include <map>
#include <mutex>

namespace tickgraph {

class Graph;
struct Mailbox;

/// What the host and the actors both know of a table or a listener. It holds no rows.
class Node {
public:
  enum class State : std::uint8_t { Live, Released, Stopped };

  TableId id = 0;
  std::string operation;
  std::string arguments_json = "{}";
  std::vector<TableId> parent_ids;
  Schema schema;
  Growth growth = Growth::Static;
  bool is_listener = false;
  std::vector<FilterPlan> filter_plans;
  /// A node, perhaps of another graph, that it keeps alive without being its child.
  std::shared_ptr<Node> also_holds;
  /// If it shows one constituent of a partitioned table, the key's name. Only that key wakes it.
  std::optional<std::string> followed_key;
  /// Both are null for a static table.
  std::shared_ptr<Graph> graph;
  std::shared_ptr<const Mailbox> mailbox;
  std::unique_ptr<MemoryAccount> account;
  std::atomic<State> state = State::Live;
  /// Held while the host calls a queued listener, so that a release can wait for the call.
  std::mutex calling;
  static inline thread_local bool is_in_queued_call = false;

  [[nodiscard]] std::string name() const;
  void set_name(std::string name);
  /// "table 'name'" or "listener 'name'", to begin an error with.
  [[nodiscard]] std::string label() const;
  [[nodiscard]] trace::Table trace_record() const;
  /// The scopes and handles that hold it, each as often as it does.
  [[nodiscard]] std::vector<std::string> holders() const;

  /// Why it cannot be used, once it is not live.
  [[nodiscard]] Error dead_error() const;
  /// Throws if it is not live or has failed.
  void check_usable() const;
  [[nodiscard]] bool is_usable() const;
  void set_failure(const Error& error);
  /// Only the first reason counts.
  void end_life(State reason);

private:
  friend class Reference;

  mutable std::mutex mutex_;
  std::string name_;
  std::optional<Error> failure_;
  std::map<std::string, std::size_t> holders_;
  /// A static table has no actor to count for it.
  std::size_t static_references_ = 0;
};

using NodePtr = std::shared_ptr<Node>;

} // namespace tickgraph
