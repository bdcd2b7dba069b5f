#include "base/errors.hpp"
#include "operators/join/joins.hpp"
#include "operators/join/left_keys.hpp"
#include "operators/join/longs.hpp"
#include "operators/keys/describe_key.hpp"
#include "storage/redirected_column.hpp"

namespace tickgraph {
namespace {

using Id = KeyTable::Id;

/// In place of a key's right row, if it has several and may not.
constexpr RowKey several_rows = -2;

/// If the right table is static or the left one blinks, a left row's match never changes, and the
/// row stores it. Otherwise it stores the id of its key, so that a right change writes one cell
/// however many left rows it concerns, and a right shift concerns none.
class NaturalJoin final : public Operator {
public:
  NaturalJoin(const JoinInputs& inputs, Match match)
      : Operator(inputs.environment), inputs_(inputs), match_(match),
        follows_right_(inputs.right->is_ticking() && inputs.left->growth != Growth::Blink),
        keys_(inputs.keys.fields), right_splitter_(inputs.right, inputs.keys.right, keys_),
        left_(inputs.environment, inputs.left, inputs.keys.left, keys_, follows_right_,
              [this](Keys rows, std::span<const Id> ids) { return translate(rows, ids); }),
        row_by_id_(*inputs.environment) {
    TableData table = inputs.columns.table(
        follows_right_ ? std::make_shared<RedirectedColumn>(row_by_id_.column(), left_.values())
                       : left_.values());
    table.growth = follows_right_ ? Growth::Any : table.growth;
    define(std::move(table));
  }

  [[nodiscard]] bool needs_end_cycle() const override {
    return left_.needs_end_cycle() || row_by_id_.column()->needs_end_cycle();
  }

  void end_cycle() override {
    left_.end_cycle();
    row_by_id_.column()->end_cycle({});
  }

private:
  /// What a right delta did to the keys that left rows have.
  struct RightChange {
    Array<Id> ids;
    ColumnSet columns;
  };

  Delta step(const Step& step) override {
    keys_.sweep(matched_keys_ + left_.groups().key_count(),
                [this](Id id) { return row_of(id) != no_row || left_.groups()[id].size() > 0; });
    const RightChange change = step.parents[1] ? follow_right(*step.parents[1]) : RightChange();
    left_.run(step);
    if (follows_right_) {
      row_by_id_.grow(keys_.id_bound());
      row_by_id_.flush(step);
    }
    for (const Id id : change.ids) {
      if (!is_allowed(row_of(id)) && left_.groups()[id].size() > 0) {
        refuse(left_.groups()[id][0], row_of(id));
      }
    }

    if (step.parents[0] && change.ids.empty() && left_.rekeyed().empty()) {
      return same_as_parent();
    }
    Delta out = step.parents[0] ? *step.parents[0] : Delta();
    if (!left_.rekeyed().empty()) {
      inputs_.columns.mark_all_added(out.modified_columns);
    }
    const RowSet concerned = left_.groups().rows_of(change.ids).minus(out.added);
    if (!concerned.empty() && !inputs_.columns.added().empty()) {
      out.modified.insert(concerned);
      inputs_.columns.mark_added(change.columns, out.modified_columns);
    }
    return out;
  }

  RightChange follow_right(const Delta& delta) {
    RightChange change;
    const bool rematched = only_adds(inputs_.right->growth) ? add_right(delta.added, change.ids)
                                                            : edit_right(delta, change.ids);
    change.columns =
        rematched ? ColumnSet::all(inputs_.right->schema.size()) : delta.modified_columns;
    return change;
  }

  /// Where no right row leaves, the chosen one is all that a key needs.
  bool add_right(const RowSet& added, Array<Id>& changed) {
    const Array<Id> ids = right_splitter_.groups_of(added, Version::Current);
    rows_.resize(keys_.id_bound(), no_row);
    const Id* next = ids.data();
    for_each_run(added, [&](Keys run) {
      for (std::size_t index = 0; index < run.size(); ++index) {
        const Id id = *next++;
        const RowKey old = rows_[id];
        const RowKey row = run[index];
        const RowKey chosen = old == no_row ? row : choose(std::min(old, row), std::max(old, row));
        if (chosen != old) {
          set_row(id, chosen);
          note(id, changed);
        }
      }
    });
    std::ranges::sort(changed);
    changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
    const RowSet& all = inputs_.right->rows();
    const bool is_in_step = !inputs_.right->is_ticking() && !all.empty() && all.is_contiguous() &&
                            keys_.size() == all.size();
    first_of_unique_ = is_in_step ? all.first() : no_row;
    return !changed.empty();
  }

  bool edit_right(const Delta& delta, Array<Id>& changed) {
    const auto parts = delta.modified_columns.has_any(inputs_.columns.added()) && follows_right_
                           ? right_splitter_.split(delta)
                           : right_splitter_.split_membership(delta);
    right_groups_.apply(parts);
    rows_.resize(keys_.id_bound(), no_row);
    bool rematched = false;
    for (const GroupDelta& part : parts) {
      const RowKey old = rows_[part.group];
      const KeyRows& group = right_groups_[part.group];
      const RowKey chosen = group.size() == 0   ? no_row
                            : group.size() == 1 ? group[0]
                                                : choose(group[0], group[group.size() - 1]);
      if (chosen != old) {
        set_row(part.group, chosen);
      }
      if (!is_same_row(part, old, chosen)) {
        rematched = note(part.group, changed) || rematched;
      } else if (std::ranges::binary_search(part.modified, chosen)) {
        note(part.group, changed);
      }
    }
    return rematched;
  }

  static bool is_same_row(const GroupDelta& part, RowKey before, RowKey after) {
    const auto moved = std::ranges::lower_bound(part.moved_from, before);
    if (moved != part.moved_from.end() && *moved == before) {
      return part.moved_to[static_cast<std::size_t>(moved - part.moved_from.begin())] == after;
    }
    return before == after && !std::ranges::binary_search(part.removed, before);
  }

  [[nodiscard]] RowKey choose(RowKey first, RowKey last) const {
    return match_ == Match::First ? first : match_ == Match::Last ? last : several_rows;
  }

  void set_row(Id id, RowKey row) {
    matched_keys_ += rows_[id] == no_row ? 1 : 0;
    matched_keys_ -= row == no_row ? 1 : 0;
    rows_[id] = row;
    if (follows_right_) {
      row_by_id_.set(id, row);
    }
  }

  /// Lists the key if left rows have it, and returns whether they do.
  bool note(Id id, Array<Id>& changed) const {
    const bool is_used = left_.groups()[id].size() > 0;
    if (is_used) {
      changed.push_back(id);
    }
    return is_used;
  }

  [[nodiscard]] RowKey row_of(Id id) const { return id < rows_.size() ? rows_[id] : no_row; }

  [[nodiscard]] bool is_allowed(RowKey row) const {
    return row >= (match_ == Match::ExactlyOne ? 0 : no_row);
  }

  /// What new left rows store, once their matches are checked.
  [[nodiscard]] Chunk translate(Keys rows, std::span<const Id> ids) const {
    Chunk matches(Type::Long, ids.size());
    const auto cells = matches.mutable_cells<RowKey>();
    if (first_of_unique_ != no_row) {
      std::ranges::transform(ids, cells.begin(), [first = first_of_unique_](Id id) {
        return id == KeyTable::no_id ? no_row : first + id;
      });
    } else {
      std::ranges::transform(ids, cells.begin(), [this](Id id) { return row_of(id); });
    }
    null_negatives(matches);
    for (std::size_t index = 0; matches.validity() != nullptr && index < cells.size(); ++index) {
      if (!is_allowed(cells[index])) [[unlikely]] {
        refuse(rows[index], cells[index]);
      }
    }
    return follows_right_ ? LeftKeys::chunk_of(ids) : matches;
  }

  [[noreturn]] void refuse(RowKey left_row, RowKey match) const {
    const std::string key = describe_key(*inputs_.left, inputs_.keys.left, left_row);
    const std::string rows = key.empty() ? "and 'on' is empty" : "for " + key;
    if (match == no_row) {
      fail(ErrorKind::Evaluation,
           "the right table has no row {}, but each left row needs exactly one; a plain "
           "natural_join gives nulls where there is none",
           rows);
    }
    fail(ErrorKind::Evaluation,
         "the right table has several rows {}; reduce them with last_by, choose one with "
         "natural_join's type first_match or last_match, or keep them all with join",
         rows);
  }

  JoinInputs inputs_;
  Match match_;
  bool follows_right_;
  KeyTable keys_;
  DeltaSplitter right_splitter_;
  LeftKeys left_;

  /// By id: the right row, `no_row` or `several_rows`.
  Array<RowKey> rows_;
  std::size_t matched_keys_ = 0;
  /// The same for readers, if it follows the right table.
  Longs row_by_id_;
  /// Only if right rows can leave.
  RowsByKey right_groups_;
  /// Set if each id's right row is this plus the id, which spares a lookup.
  RowKey first_of_unique_ = no_row;
};

} // namespace

OperatorPtr make_natural_join(const JoinInputs& inputs, Match match) {
  return std::make_unique<NaturalJoin>(inputs, match);
}

} // namespace tickgraph
