#pragma once

#include "operators/asof/as_of_rule.hpp"
#include "operators/asof/stamp_list.hpp"
#include "operators/keys/key_table.hpp"

namespace tickgraph {

/// The rows of both sides of an as-of join, by key and then by stamp. A cycle is: take out and move
/// left rows, change the right rows, `restamp`, and then look up and insert the new left rows.
class AsOfIndex {
public:
  /// What a change to the right table means for the left rows that it reaches.
  enum class Effect : std::uint8_t { NewRowKey, NewValues };

  /// Left rows with the right rows that they now take.
  struct Restamped {
    Array<RowKey> left_rows;
    /// `no_row` for none.
    Array<RowKey> right_rows;
    /// Those of `left_rows` that show other values.
    Array<RowKey> modified;
  };

  AsOfIndex(AsOfSide left, AsOfSide right, AsOfRule rule, std::span<const Field> key_fields);

  [[nodiscard]] const AsOfSide& left() const { return left_; }
  [[nodiscard]] const AsOfSide& right() const { return right_; }

  /// Rows are erased by their previous keys and values.
  void erase_left(const RowSet& rows);
  void insert_left(const RowSet& rows, Executor& executor);
  void erase_right(const RowSet& rows, Effect effect);
  void insert_right(const RowSet& rows, Effect effect, Executor& executor);
  /// For rows that have new values under the same key and stamp.
  void touch_right(const RowSet& rows);

  /// The left rows that the changes to the right since the last call reach.
  Restamped restamp();
  /// The right rows for each of `Segments(left_rows, block_rows)`.
  std::vector<Chunk> look_up(const RowSet& left_rows, Executor& executor);

  /// Frees the keys and strings of rows that left, once each pays a constant share.
  void forget_the_dead();

private:
  using Id = KeyTable::Id;

  struct Group {
    StampList left;
    StampList right;
  };
  struct Entry {
    Stamp stamp;
    Id group;
    Effect effect = Effect::NewValues;
  };

  template <class Visit>
  void for_each_entry(const AsOfSide& side, const RowSet& rows, Version version, Visit visit);
  void insert_late(std::span<const Entry> entries, StampList Group::* list, Executor& executor);
  /// Among a key's left rows, where those start that come after right rows with this stamp.
  [[nodiscard]] Stamp left_bound(Stamp right) const {
    return rule_.takes_equal != rule_.looks_ahead ? before_equals(right) : after_equals(right);
  }
  void note_change(const Entry& change);
  void merge_changes();

  AsOfSide left_;
  AsOfSide right_;
  AsOfRule rule_;
  KeyTable keys_;
  StampOrder order_;
  Array<Group> groups_;
  /// Stamps at which right rows changed in this cycle.
  Array<Entry> changes_;
  std::size_t row_count_ = 0;
  std::size_t keys_after_sweep_ = 0;
  bool has_erased_ = false;
};

} // namespace tickgraph
