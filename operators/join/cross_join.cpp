#include "base/errors.hpp"
#include "operators/join/joins.hpp"
#include "operators/join/match_lists.hpp"
#include "storage/redirected_column.hpp"

namespace tickgraph {
namespace {

using Id = KeyTable::Id;

/// Ascending indexes in a list of matches, as runs.
struct Indexes {
  struct Run {
    RowKey first;
    RowKey size;
  };

  void add(RowKey index) {
    if (runs.empty() || runs.back().first + runs.back().size != index) {
      runs.push_back({index, 0});
    }
    ++runs.back().size;
  }

  void add_ranks(const KeyRows& group, std::span<const RowKey> rows) {
    for (const RowKey row : rows) {
      add(static_cast<RowKey>(group.rank(row)));
    }
  }

  void add_to(RowSetBuilder& pairs, RowKey base) const {
    for (const Run& run : runs) {
      pairs.add_range(base + run.first, static_cast<std::size_t>(run.size));
    }
  }

  boost::container::small_vector<Run, 1> runs;
};

/// What a right delta does to the pairs of each left row with one key.
struct ListEdit {
  /// By their old indexes.
  Indexes removed;
  Indexes added;
  Indexes modified;
};

/// Gathers a cross join's delta, left row by left row.
struct PairChanges {
  /// For a left row that stays, whose pairs began at `from`, and now are `size` from `to` on.
  void keep(RowKey from, RowKey to, RowKey size, const ListEdit& edit) {
    edit.removed.add_to(removed, from);
    edit.added.add_to(added, to);
    edit.modified.add_to(modified, to);
    auto gone = edit.removed.runs.begin();
    auto come = edit.added.runs.begin();
    for (RowKey before = 0, after = 0; after < size;) {
      const RowKey to_gone = gone != edit.removed.runs.end() ? gone->first - before : size;
      const RowKey to_come = (come != edit.added.runs.end() ? come->first : size) - after;
      if (to_gone == 0) {
        before += gone++->size;
      } else if (to_come == 0) {
        after += come++->size;
      } else {
        const RowKey kept = std::min(to_gone, to_come);
        shifts.add({from + before, from + before + kept - 1, (to + after) - (from + before)});
        before += kept;
        after += kept;
      }
    }
  }

  RowSetBuilder removed;
  Shifts shifts;
  RowSetBuilder added;
  RowSetBuilder modified;
};

/// Those of `pairs` that belong to `left_rows`.
RowSet pairs_of(const RowSet& pairs, const RowSet& left_rows, int bits) {
  RowSetBuilder found;
  row_tree::Cursor cursor = pairs.cursor();
  for_each_run(left_rows, [&](Keys run) {
    const std::size_t stride = run.is_range() ? run.size() : 1;
    for (std::size_t index = 0; index < run.size(); index += stride) {
      found.add_from(cursor, run[index] << bits, ((run[index + stride - 1] + 1) << bits) - 1);
    }
  });
  return found.finish();
}

/// A pair's key is its left row's key, followed by some bits for the index of the match. So no pair
/// is stored: a left row has the id of its key, and each key a list of right rows.
class CrossJoin final : public Operator {
public:
  CrossJoin(const JoinInputs& inputs, PairOptions options)
      : Operator(inputs.environment), inputs_(inputs), is_outer_(options.is_outer),
        keys_(inputs.keys.fields), right_splitter_(inputs.right, inputs.keys.right, keys_),
        left_(inputs.environment, inputs.left, inputs.keys.left, keys_, inputs.right->is_ticking(),
              [](Keys /*rows*/, std::span<const Id> ids) { return LeftKeys::chunk_of(ids); }),
        lists_(*inputs.environment) {
    bits_->current = bits_->previous = inputs.right->is_ticking() ? options.reserve_bits : 0;
    const auto starts = std::make_shared<RedirectedColumn>(lists_.starts(), left_.values());
    define(inputs.columns.pairs(std::make_shared<PairRows>(bits_),
                                std::make_shared<PairRows>(bits_, starts, lists_.entries())));
  }

  [[nodiscard]] bool needs_end_cycle() const override {
    return left_.needs_end_cycle() || lists_.needs_end_cycle() || bits_->previous != bits_->current;
  }

  void end_cycle() override {
    left_.end_cycle();
    lists_.end_cycle();
    bits_->previous = bits_->current;
  }

private:
  Delta step(const Step& step) override {
    keys_.sweep(right_groups_.key_count() + left_.groups().key_count(), [this](Id id) {
      return right_groups_[id].size() > 0 || left_.groups()[id].size() > 0;
    });
    if (step.parents[1]) {
      follow_right(*step.parents[1]);
    }
    left_.run(step);
    lists_.flush(step, keys_.id_bound());
    fit_bits();

    const Delta unchanged;
    const Delta& in = step.parents[0] ? *step.parents[0] : unchanged;
    const RowSet entered = in.added.unite(left_.rekeyed());
    Delta out = follow_survivors(in, entered);
    out.removed.insert(
        pairs_of(rows(), in.removed.unite(in.shifts.undo(left_.rekeyed())), bits_->previous));
    out.added.insert(new_pairs(entered));
    if (out.shifts.empty()) {
      // A left row that changes its key mostly gets the same row keys again.
      rows().remove(out.removed.minus(out.added));
      rows().insert(out.removed.empty() ? out.added : out.added.minus(out.removed));
    } else {
      out.apply_to(rows());
    }
    check_pairs_fit(inputs_, static_cast<double>(rows().size()));

    const RowSet left_modified =
        pairs_of(rows(), in.modified.minus(entered), bits_->current).minus(out.added);
    out.modified_columns = left_modified.empty() ? ColumnSet() : in.modified_columns;
    if (!out.modified.empty()) {
      inputs_.columns.mark_added(step.parents[1]->modified_columns, out.modified_columns);
    }
    out.modified.insert(left_modified);
    return out;
  }

  void follow_right(const Delta& delta) {
    const auto parts = delta.modified_columns.has_any(inputs_.columns.added())
                           ? right_splitter_.split(delta)
                           : right_splitter_.split_membership(delta);
    edit_by_id_.resize(keys_.id_bound());
    Array<std::size_t> first_changes(parts.size());
    for (std::size_t index = 0; index < parts.size(); ++index) {
      first_changes[index] = note_removals(parts[index]);
    }
    right_groups_.apply(parts);
    double added_pairs = 0;
    for (std::size_t index = 0; index < parts.size(); ++index) {
      const GroupDelta& part = parts[index];
      const KeyRows& group = right_groups_[part.group];
      longest_list_ = std::max(longest_list_, group.size());
      const std::size_t first_added = part.added.empty() ? group.size() : group.rank(part.added[0]);
      lists_.follow(part, group, std::min(first_changes[index], first_added));
      note_additions(part);
      added_pairs += static_cast<double>(left_.groups()[part.group].size()) *
                     static_cast<double>(part.added.size());
    }
    check_pairs_fit(inputs_, added_pairs);
  }

  /// Begins the edit of a list that left rows have, before it changes. Returns the index of its
  /// first removed row, or its size.
  std::size_t note_removals(const GroupDelta& part) {
    const KeyRows& group = right_groups_[part.group];
    const bool only_moves = part.removed.empty() && part.added.empty() && part.modified.empty();
    if (!only_moves && left_.groups()[part.group].size() > 0) {
      edited_.push_back(part.group);
      Indexes& removed = edits_.emplace_back().removed;
      edit_by_id_[part.group] = static_cast<std::uint32_t>(edits_.size());
      removed.add_ranks(group, part.removed);
      if (is_outer_ && group.size() == 0) {
        removed.add(0);
      }
    }
    return part.removed.empty() ? group.size() : group.rank(part.removed[0]);
  }

  void note_additions(const GroupDelta& part) {
    if (edit_by_id_[part.group] != 0) {
      const KeyRows& group = right_groups_[part.group];
      ListEdit& edit = edits_[edit_by_id_[part.group] - 1];
      edit.added.add_ranks(group, part.added);
      edit.modified.add_ranks(group, part.modified);
      if (is_outer_ && group.size() == 0) {
        edit.added.add(0);
      }
    }
  }

  /// Keeps the bits for the index unless the lists outgrow them, or the left keys need them.
  void fit_bits() {
    const RowSet& left_rows = inputs_.left->rows();
    if (left_rows.empty()) {
      return;
    }
    const auto needed = static_cast<int>(std::bit_width(longest_list_ - 1));
    const auto taken =
        static_cast<int>(std::bit_width(static_cast<std::uint64_t>(left_rows.last())));
    if (needed + taken > pair_key_bits) {
      fail(ErrorKind::OutOfMemory,
           "the result does not fit in {}-bit row keys: the left table's keys take {} bits, and "
           "a key with {} right rows takes {} more; flatten the left table first, or give "
           "the joins that made it a smaller reserve_bits",
           pair_key_bits, taken, longest_list_, needed);
    }
    // Most of the free bits are left for later joins.
    bits_->current = std::max(needed, std::min(bits_->current, (pair_key_bits - taken) / 3));
  }

  /// The changes to the pairs of left rows that kept their key.
  Delta follow_survivors(const Delta& in, const RowSet& entered) {
    const Array<Id> edited = std::exchange(edited_, {});
    const Array<ListEdit> edits = std::exchange(edits_, {});
    const RowSet& all = inputs_.left->rows();
    const RowSet concerned =
        (bits_->current != bits_->previous ? all
                                           : left_.groups().rows_of(edited).unite(in.moved(all).to))
            .minus(entered);
    const Array<RowKey> old_rows = in.shifts.undo(concerned).keys();
    const RowKey* old_row = old_rows.data();
    const ListEdit no_edit;
    PairChanges changes;
    for_each_left_row(concerned, [&](RowKey row, Id id) {
      const std::uint32_t edit = id < edit_by_id_.size() ? edit_by_id_[id] : 0;
      changes.keep(*old_row++ << bits_->previous, row << bits_->current,
                   static_cast<RowKey>(pair_count(id)), edit != 0 ? edits[edit - 1] : no_edit);
    });
    for (const Id id : edited) {
      edit_by_id_[id] = 0;
    }
    return {changes.removed.finish(), std::move(changes.shifts), changes.added.finish(),
            changes.modified.finish()};
  }

  [[nodiscard]] RowSet new_pairs(const RowSet& left_rows) const {
    RowSetBuilder pairs;
    for_each_left_row(left_rows, [&](RowKey row, Id id) {
      pairs.add_range(row << bits_->current, pair_count(id));
    });
    return pairs.finish();
  }

  template <class Visit> void for_each_left_row(const RowSet& left_rows, Visit visit) const {
    for_each_run(left_rows, [&](Keys run) {
      const Chunk ids = left_.values()->read(run, Version::Current);
      const auto cells = ids.cells<std::int64_t>();
      for (std::size_t index = 0; index < run.size(); ++index) {
        visit(run[index], ids.is_null(index) ? KeyTable::no_id : static_cast<Id>(cells[index]));
      }
    });
  }

  /// For a left row with this key.
  [[nodiscard]] std::size_t pair_count(Id id) const {
    return std::max<std::size_t>(right_groups_[id].size(), is_outer_ ? 1 : 0);
  }

  JoinInputs inputs_;
  bool is_outer_;
  KeyTable keys_;
  DeltaSplitter right_splitter_;
  LeftKeys left_;
  RowsByKey right_groups_;
  MatchLists lists_;
  /// So far, and at least 1.
  std::size_t longest_list_ = 1;
  std::shared_ptr<PairRows::Bits> bits_ = std::make_shared<PairRows::Bits>();

  /// This cycle's edits and their keys, and by id, the index among them plus one, or 0.
  Array<ListEdit> edits_;
  Array<Id> edited_;
  Array<std::uint32_t> edit_by_id_;
};

} // namespace

OperatorPtr make_cross_join(const JoinInputs& inputs, PairOptions options) {
  return std::make_unique<CrossJoin>(inputs, options);
}

} // namespace tickgraph
