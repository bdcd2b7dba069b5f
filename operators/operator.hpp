#pragma once

#include "base/executor.hpp"
#include "storage/array_column.hpp"
#include "storage/delta.hpp"
#include "storage/table_data.hpp"

#include <tickgraph/error.hpp>
#include <tickgraph/settings.hpp>

#include <optional>
#include <variant>

namespace tickgraph {

class HostFunctions;

/// What all the operators of a runtime share. Static tables keep it beyond the runtime's end.
struct Environment {
  Settings settings;
  std::shared_ptr<Recyclers> recyclers;
  std::shared_ptr<Executor> executor;
  std::shared_ptr<HostFunctions> functions;
  /// Packed inside a transform, which has a set of operators for each key.
  NewBlocks new_blocks = NewBlocks::Whole;
};

using EnvironmentPtr = std::shared_ptr<const Environment>;

/// Work on at least this many rows is worth waking another thread for.
inline constexpr std::size_t parallel_rows = 1 << 15;

/// What a host queues for a source. Batches have the source's columns, or its keys, in order.
namespace edit {

struct Add {
  Batch rows;
};
struct Remove {
  Batch keys;
};
struct Fail {
  std::string message;
};
/// A whole delta, with the values of its added and of its modified rows.
struct Change {
  Delta delta;
  Batch added;
  Batch modified;
};

} // namespace edit

using Edit = std::variant<edit::Add, edit::Remove, edit::Fail, edit::Change>;

/// An operator's input for one cycle, or for its first load.
struct Step {
  /// One for each parent, null where it did not change.
  std::span<const DeltaPtr> parents{};
  std::span<const Edit> edits{};
  std::int64_t number = 0;
  Instant time{};
  bool is_first_load = false;
};

/// When an operator has work of its own.
struct Wake {
  static constexpr Instant never = Instant::max();
  static constexpr Instant next_cycle = Instant::min();

  Instant time = never;
  /// Whether it still has rows of an input that ends. A simulation runs until none has.
  bool has_finite_input = false;
  /// Whether the work is only that of a timer with no end, which a simulation need not wait for.
  bool is_timer = false;
  bool operator==(const Wake&) const = default;
};

/// For how long a table equals one made afresh by the same operation, and so may stand in for it.
enum class Reuse : std::uint8_t { Never, WhileUnchanged, Always };

/// Keeps one table up to date with its parents. It knows no actor, clock or thread, and its first
/// load is a step like any other, in which each parent adds all its rows.
class Operator {
public:
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;
  virtual ~Operator() = default;

  [[nodiscard]] const TablePtr& table() const { return table_; }

  /// Updates the table and returns what changed, or null if nothing did.
  DeltaPtr run(const Step& step);
  /// Runs the first load, ends that cycle, and returns the table.
  const TablePtr& load(std::span<const TablePtr> parents, std::int64_t step, Instant time);
  void hold_until_loaded(std::shared_ptr<IndexOffer> offer) { offer_ = std::move(offer); }

  [[nodiscard]] virtual Wake wake() const { return {}; }
  [[nodiscard]] Reuse reuse() const { return reuse_; }
  /// Its last call, when it or a parent has failed.
  virtual void on_failure(const Error& /*error*/) noexcept {}

  /// Whether it holds previous values or thin blocks, which `end_cycle` gives back.
  [[nodiscard]] virtual bool needs_end_cycle() const;
  virtual void end_cycle();

protected:
  explicit Operator(EnvironmentPtr environment) : environment_(std::move(environment)) {}

  virtual Delta step(const Step& step) = 0;
  /// For one that removes its own rows, if it is a blink table.
  [[nodiscard]] Wake wake_to_blink() const;
  /// What `step` returns if its delta is exactly that of its first parent, which is then shared.
  Delta same_as_parent() {
    shares_delta_ = true;
    return {};
  }

  [[nodiscard]] const EnvironmentPtr& environment() const { return environment_; }
  [[nodiscard]] const Settings& settings() const { return environment_->settings; }
  [[nodiscard]] Executor& executor() const { return *environment_->executor; }

  void limit_reuse(Reuse reuse) { reuse_ = std::min(reuse_, reuse); }

  /// Each constructor calls this once. A table with no `tracked` rows gets its own, `rows()`.
  void define(TableData table);
  [[nodiscard]] RowSet& rows() { return own_rows_->current; }

  /// A column that this operator writes, under the keys of its table.
  std::shared_ptr<ArrayColumn> add_column(Type type, bool dense_keys);
  /// One such column for each field.
  std::vector<ColumnPtr> add_columns(const Schema& schema, bool dense_keys);
  [[nodiscard]] const std::vector<std::shared_ptr<ArrayColumn>>& stored() const { return stored_; }
  /// Notes keys that lost their rows other than by a removal that the delta reports.
  void vacate(const RowSet& keys) { vacated_.insert(keys); }
  /// Follows the shifts of `delta`, which the table's rows already show, in all its columns.
  /// Returns whether added rows may land on used cells.
  Cells move_stored(const Delta& delta);

private:
  void find_thin_blocks(const RowSet& removed);

  EnvironmentPtr environment_;
  TablePtr table_;
  std::shared_ptr<IndexOffer> offer_;
  bool shares_delta_ = false;
  Reuse reuse_ = Reuse::Always;
  std::shared_ptr<TrackedRows> own_rows_;
  std::vector<std::shared_ptr<ArrayColumn>> stored_;
  RowSet vacated_;
  /// Blocks that lost rows or are new, and so may be thin.
  std::vector<std::uint64_t> suspect_blocks_;
  std::vector<ThinBlock> thin_blocks_;
};

using OperatorPtr = std::unique_ptr<Operator>;

/// For a table that has some of its parent's rows: follows the parent's removals and shifts in
/// `rows`, and returns a delta with those that concern it.
Delta follow_parent(const Delta& parent, RowSet& rows);

} // namespace tickgraph
