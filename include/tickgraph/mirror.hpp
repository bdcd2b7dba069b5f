#pragma once

#include <tickgraph/table.hpp>

namespace tickgraph {

struct MirrorOptions {
  /// A change made at time T arrives in the receiver's first cycle after T + delay.
  Duration delay{};
  /// Blink rows and delayed rows cannot be coalesced. The mirror fails if more than this many wait.
  std::int64_t max_backlog = std::int64_t{1} << 22;
};

/// A source that repeats a table which is made later, perhaps from the source itself. Copies share
/// it. Threads: any.
class Feedback {
public:
  [[nodiscard]] const Table& table() const { return table_; }

  /// Closes the loop, once. `source` needs the declared columns, and may have others; it must be a
  /// blink table just if the feedback is. Its present rows arrive as a change.
  /// The innermost scope holds the edge, or else this object, so that the loop can be freed.
  void bind(const Table& source) const;

private:
  friend class UpdateGraph;
  struct State;

  Feedback(Table table, std::shared_ptr<State> state)
      : table_(std::move(table)), state_(std::move(state)) {}

  Table table_;
  std::shared_ptr<State> state_;
};

} // namespace tickgraph
