#pragma once

#include "tests/harness/frame.hpp"

#include <tickgraph/table.hpp>

namespace tickgraph::harness {

/// All that an `Update` says, as plain data.
struct Observation {
  bool is_first = false;
  std::int64_t step = 0;
  Frame removed{};
  std::vector<Shift> shifts{};
  Frame added{};
  Frame modified{};
  Frame modified_previous{};
  std::vector<std::string> modified_columns{};
  Frame table{};
};

/// A copy of a table, kept from its updates alone.
class Shadow {
public:
  Shadow(const Schema& schema, Traits traits) : frame_{.schema = schema, .traits = traits} {}

  /// Throws a `Fault` if the update breaks a rule or disagrees with the earlier ones.
  void apply(const Observation& update);

  [[nodiscard]] const Frame& frame() const { return frame_; }

private:
  void check_form(const Observation& update) const;
  void check_traits(const Observation& update) const;
  void check_previous(std::string_view what, const Frame& previous) const;
  void remove_shift_add(const Observation& update);
  void modify(const Observation& update);
  [[nodiscard]] std::size_t position_of(std::string_view what, RowKey key) const;

  Frame frame_;
  std::optional<std::int64_t> last_step_;
};

/// Holds a table to the rules of updates and snapshots for as long as it lives.
class Validator {
public:
  /// Without `listens`, only snapshots are checked, and the table runs as it does unobserved.
  explicit Validator(Table table, bool listens = true);
  Validator(const Validator&) = delete;
  Validator& operator=(const Validator&) = delete;
  ~Validator();

  /// Call after each cycle. Returns the table's rows, or throws a `Fault`.
  const Frame& verify();

  [[nodiscard]] const Table& table() const { return table_; }
  /// As of the last `verify`.
  [[nodiscard]] const Frame& frame() const { return frame_; }

private:
  Table table_;
  Traits traits_;
  Shadow shadow_;
  std::optional<Listener> listener_;
  std::optional<std::string> fault_;
  Frame frame_;
  std::size_t verified_ = 0;
  std::optional<Snapshot> old_snapshot_;
  Frame old_frame_;
};

/// A queued listener that rebuilds its table from coalesced updates alone, under the same rules.
class Follower {
public:
  explicit Follower(const Table& table);
  Follower(const Follower&) = delete;
  Follower& operator=(const Follower&) = delete;
  ~Follower() = default;

  /// Takes the updates that wait. Returns the table's rows, or throws a `Fault`.
  const Frame& catch_up();

private:
  ListenerQueue queue_;
  Shadow shadow_;
  std::optional<std::string> fault_;
  Listener listener_;
};

} // namespace tickgraph::harness
