#pragma once

#include "base/bits.hpp"
#include "operators/keys/key_table.hpp"
#include "storage/keys.hpp"

#include <optional>

namespace tickgraph::window {

using GroupId = KeyTable::Id;
/// A row's place in its group.
using Position = std::int64_t;
/// Wide enough for any time plus any duration.
using Time = Int128;

/// Which rows of its group a row's result depends on.
struct Window {
  enum class Kind : std::uint8_t {
    Cumulative, ///< All the rows so far.
    Ticks,
    Time, ///< Rows without a time belong to no group.
  };

  Kind kind = Kind::Cumulative;
  /// How far it reaches from the row, in rows or in time. Both ends are included.
  std::int64_t before = 0;
  std::int64_t after = 0;

  bool operator==(const Window&) const = default;

  /// Whether an appended row can fall into the window of an earlier one.
  [[nodiscard]] bool looks_ahead() const { return kind == Kind::Time ? after >= 0 : after > 0; }
};

/// Names a state that cumulative kernels have saved.
using Checkpoint = std::uint32_t;
inline constexpr Checkpoint no_checkpoint = ~Checkpoint{0};

/// Has cumulative kernels save the state that they reach before the slot `end`.
struct Save {
  std::size_t end;
  Checkpoint checkpoint;
  /// Set by a kernel whose state is not what the checkpoint held.
  bool differs = false;
};

/// Consecutive rows of one group, which lie side by side in a batch.
struct Run {
  /// Stands for a group whose state starts empty and is thrown away.
  static constexpr GroupId scratch = ~GroupId{0};

  GroupId group;
  /// Its slots in the batch.
  std::size_t first;
  std::size_t count;

  /// Whether it appends. If not, it is a repair, which has the fields below.
  bool appends = true;
  /// The state that it starts from, if that is not the empty one, as for all rolling windows.
  Checkpoint restart = no_checkpoint;
  /// The rows, counted from its first, that need a result. The others only fill windows.
  Position wanted_first = 0;
  Position wanted_end = 0;
};

/// The state, among `groups`, of the run that is `distance` after `run`. Null if there is none.
/// With many groups and few rows for each, the time goes on waiting for such state.
template <class Group>
const Group* group_ahead(const Array<Group>& groups, std::span<const Run> runs, const Run& run,
                         std::size_t distance) {
  const std::size_t index = static_cast<std::size_t>(&run - runs.data()) + distance;
  return index < runs.size() && runs[index].appends ? &groups[runs[index].group] : nullptr;
}

/// Starts to fetch an object of up to three cache lines. It may be null.
template <class T> void prefetch(const T* object) {
  const auto address = reinterpret_cast<std::uintptr_t>(object);
  for (const std::size_t offset : {std::size_t{0}, sizeof(T) / 2, sizeof(T) - 1}) {
    __builtin_prefetch(reinterpret_cast<const void*>(address + offset)); // NOLINT(*-int-to-ptr)
  }
  asm volatile(""); // Or GCC sees no effect in this function, and drops the calls.
}

/// The positions from `first` up to `end`.
struct Span {
  Position first;
  Position end;
};

/// The results that some runs call for. A row that is appended gets a fresh result, in its own
/// slot; any other gets a revised one, under its key.
struct Sweep {
  struct Part {
    std::size_t revised;
    /// The group's rows before this one will not be needed again.
    Position keep_from;
  };

  std::span<const Run> runs;
  /// One for each run.
  Array<Part> parts{};
  Array<RowKey> revised_keys{};
  /// For rolling windows: run by run, the windows of the revised rows and then of the fresh ones.
  Array<Span> windows{};
  /// For cumulative windows: those of the whole batch, by slot.
  std::span<Save> saves{};
};

/// The column that orders rows in time.
struct TimeColumn {
  std::size_t index;
  Field field;

  [[noreturn]] void fail_backwards(std::int64_t from, std::int64_t to) const;
};

} // namespace tickgraph::window
