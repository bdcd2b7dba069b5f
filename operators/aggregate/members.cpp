#include "base/errors.hpp"
#include "operators/aggregate/aggregator.hpp"
#include "operators/aggregate/prefetch.hpp"
#include "storage/grouped_column.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

using Group = GroupRows::Group;
using KeyList = std::vector<RowKey>;

/// What a cycle did to the rows of one group, other than appending. Each list ascends.
struct Edits {
  KeyList removed;
  KeyList added;
  KeyList moved_from;
  KeyList moved_to;
  KeyList revalued;

  /// A row in the place of another with its key is to the group a change of values.
  void merge_replacements() {
    if (!moved_from.empty() || removed.empty() || added.empty()) {
      return;
    }
    const auto known = std::ssize(revalued);
    std::ranges::set_intersection(removed, added, std::back_inserter(revalued));
    const auto replaced = std::span(revalued).subspan(static_cast<std::size_t>(known));
    const auto is_replaced = [&](RowKey key) { return std::ranges::binary_search(replaced, key); };
    std::erase_if(removed, is_replaced);
    std::erase_if(added, is_replaced);
    if (known > 0) {
      std::ranges::sort(revalued);
    }
  }

  void apply_to(RowList& rows) const {
    if (moved_from.empty()) {
      rows.change(removed, added);
      return;
    }
    KeyList gone;
    KeyList come;
    std::ranges::merge(removed, moved_from, std::back_inserter(gone));
    std::ranges::merge(added, moved_to, std::back_inserter(come));
    rows.change(gone, come);
  }
};

/// How the rows that a group shows now lie among those that it showed.
struct Overlap {
  /// How many places the first has come forward.
  std::size_t slide = 0;
  /// How many from the first on followed each other before too.
  std::size_t rows = 0;
};

Overlap overlap_of(const Group& before, const Group& now, const Edits& edits) {
  if (now.size == 0) {
    return {};
  }
  std::size_t rows = now.size;
  std::size_t old_position = now.first;
  if (!edits.added.empty()) {
    const auto next = std::ranges::lower_bound(edits.added, now.rows.at(now.first));
    old_position -= static_cast<std::size_t>(next - edits.added.begin());
    rows = next != edits.added.end() ? std::min(rows, now.rows.rank(*next) - now.first) : rows;
  }
  for (const RowKey key : edits.removed) {
    if (const std::size_t position = before.rows.rank(key); position > old_position) {
      rows = std::min(rows, position - old_position);
      break;
    }
    ++old_position;
  }
  const std::size_t old_end = before.first + before.size;
  if (old_position < before.first || old_position >= old_end) {
    return {};
  }
  return {old_position - before.first, std::min(rows, old_end - old_position)};
}

class Members final : public Aggregator {
public:
  Members(const TableData& parent, std::vector<std::size_t> columns, Trim trim)
      : Aggregator(Type::Int, std::move(columns)), trim_(trim), growth_(parent.growth),
        most_appended_(trim.side == Trim::Side::Head && growth_ <= Growth::AppendOnly ? trim.rows
                                                                                      : all_bits) {}

  void reserve(std::size_t bound) override {
    groups_->reserve(bound);
    states_.resize(bound);
  }

  void apply(const GroupedRows& rows) override {
    if (rows.cause == Cause::Revalue && rows.sign < 0) {
      return;
    }
    const bool joins = rows.cause == Cause::Membership && rows.sign > 0;
    for (std::size_t row = 0; row < rows.keys.size(); ++row) {
      prefetch(rows.groups, row);
      State& state = states_[rows.groups[row]];
      if (state.is_full) {
        continue;
      }
      if (state.change == 0) {
        changes_.push_back(
            {rows.groups[row], groups_->get(rows.groups[row], Version::Current).rows});
        state.change = static_cast<std::uint32_t>(changes_.size());
      }
      Change& change = changes_[state.change - 1];
      if (joins && change.last_note == 0 && change.rows.try_append(rows.keys[row])) {
        state.is_full = change.rows.size() == most_appended_;
      } else {
        notes_.push_back({rows.keys[row], change.last_note, rows.sign > 0, rows.cause});
        change.last_note = notes_.size();
      }
    }
  }

  void settle() override {
    // Lineages differ between tables too, so that no reader can take one for another.
    static std::atomic<std::uint64_t> lineages = 0;
    const std::uint64_t lineage = growth_ == Growth::Static ? 0 : ++lineages;
    Edits edits;
    for (Change& change : changes_) {
      read_notes(change, edits);
      settle(change, edits, lineage);
    }
    changes_ = Array<Change>();
    notes_ = Array<Note>();
  }

  [[nodiscard]] std::optional<std::vector<std::uint32_t>>
  changed(std::span<const GroupId> groups) const override {
    return indexes_where(groups, [this](GroupId group) {
      const GroupRows::Difference* difference = groups_->difference(group);
      return difference != nullptr &&
             (!difference->revalued.empty() ||
              difference->same_rows != groups_->get(group, Version::Current).size ||
              difference->same_rows != groups_->get(group, Version::Previous).size);
    });
  }

  [[nodiscard]] Chunk results(std::span<const GroupId> groups) override {
    Chunk ids(Type::Int, groups.size());
    std::ranges::copy(groups, ids.mutable_cells<GroupId>().begin());
    return ids;
  }

  [[nodiscard]] ColumnPtr picked_from(const ColumnPtr& source,
                                      const ColumnPtr& results) const override {
    return std::make_shared<GroupedColumn>(source, results, groups_);
  }

  [[nodiscard]] bool needs_end_cycle() const override { return groups_->needs_end_cycle(); }
  void end_cycle() override { groups_->end_cycle(); }

private:
  struct State {
    /// Its index in `changes_` plus one, or 0.
    std::uint32_t change = 0;
    /// Whether no later row can matter.
    bool is_full = false;
  };

  struct Change {
    GroupId group;
    /// With the rows that could be appended at once.
    RowList rows;
    /// An index in `notes_` plus one, or 0.
    std::size_t last_note = 0;
  };

  /// A row that waits for `settle`.
  struct Note {
    RowKey key;
    /// As `last_note`, the group's one before it.
    std::size_t previous;
    bool joins;
    Cause cause;
  };

  /// For the groups that rows after `row` will be the first to change.
  [[gnu::always_inline]] void prefetch(std::span<const GroupId> groups, std::size_t row) const {
    if (states_.size() < fewest_prefetched_groups || row + 16 >= groups.size()) {
      return;
    }
    const auto is_fresh = [this](GroupId id) {
      return states_[id].change == 0 && !states_[id].is_full;
    };
    if (is_fresh(groups[row + 16])) {
      __builtin_prefetch(&groups_->get(groups[row + 16], Version::Current));
    }
    if (is_fresh(groups[row + 8])) {
      groups_->get(groups[row + 8], Version::Current).rows.prefetch();
    }
  }

  void read_notes(const Change& change, Edits& edits) const {
    const std::array lists{&edits.removed, &edits.added, &edits.moved_from, &edits.moved_to,
                           &edits.revalued};
    std::ranges::for_each(lists, &KeyList::clear);
    if (change.last_note == 0) {
      return;
    }
    for (std::size_t next = change.last_note; next != 0; next = notes_[next - 1].previous) {
      const Note& note = notes_[next - 1];
      if (note.cause == Cause::Membership) {
        (note.joins ? edits.added : edits.removed).push_back(note.key);
        continue;
      }
      if (note.cause != Cause::Revalue) {
        (note.joins ? edits.moved_to : edits.moved_from).push_back(note.key);
      }
      if (note.cause != Cause::Move && note.joins) {
        edits.revalued.push_back(note.key);
      }
    }
    for (KeyList* list : lists) {
      std::ranges::reverse(*list);
      if (!std::ranges::is_sorted(*list)) {
        std::ranges::sort(*list);
      }
    }
    edits.merge_replacements();
  }

  void settle(Change& change, const Edits& edits, std::uint64_t new_lineage) {
    states_[change.group].change = 0;
    const Group& before = groups_->get(change.group, Version::Current);
    Group now{std::move(change.rows)};
    if (change.last_note != 0) {
      edits.apply_to(now.rows);
    }
    now.size = std::min(now.rows.size(), trim_.rows);
    now.first = trim_.side == Trim::Side::Tail ? now.rows.size() - now.size : 0;

    const Overlap overlap = overlap_of(before, now, edits);
    // Starting over once the window has slid its length bounds its keys, at one row for each slide.
    const bool slides = trim_.side != Trim::Side::All && before.origin + overlap.slide <= now.size;
    now.origin = slides ? before.origin + overlap.slide : 0;
    GroupRows::Difference difference{now.origin == before.origin + overlap.slide ? overlap.rows
                                                                                 : 0};
    for (const RowKey key : edits.revalued) {
      // One before the window wraps around.
      if (const std::size_t index = now.rows.rank(key) - now.first; index < difference.same_rows) {
        difference.revalued.push_back(index);
      }
    }
    const bool only_grew =
        before.size > 0 && difference.same_rows == before.size && difference.revalued.empty();
    now.lineage = only_grew ? before.lineage : new_lineage;
    if (now.first > 0 && only_adds(growth_)) {
      now.rows.drop_first(std::exchange(now.first, 0));
    }
    groups_->replace(change.group, std::move(now), std::move(difference));
  }

  Trim trim_;
  Growth growth_;
  std::size_t most_appended_;
  std::shared_ptr<GroupRows> groups_ = std::make_shared<GroupRows>();
  Array<State> states_;
  Array<Change> changes_;
  Array<Note> notes_;
};

} // namespace

AggregatorPtr make_members(const TableData& parent, std::vector<std::size_t> columns, Trim trim) {
  if (parent.growth == Growth::Blink) {
    fail(ErrorKind::InvalidArgument, "it needs the rows of each group, which a blink table does "
                                     "not keep; use blink_to_append_only first");
  }
  return std::make_unique<Members>(parent, std::move(columns), trim);
}

} // namespace tickgraph
