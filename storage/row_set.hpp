#pragma once

#include "storage/keys.hpp"
#include "storage/row_tree.hpp"

#include <span>
#include <vector>

namespace tickgraph {

/// An ordered set of row keys. Copies are cheap and independent: they share a tree, of which a
/// change copies the path that it touches. Operations on two sets cost by the smaller one, or the
/// left one for `minus`, times a logarithm.
class RowSet {
public:
  RowSet() = default;
  static RowSet range(RowKey first, std::size_t size);
  /// From keys in ascending order.
  static RowSet of(std::span<const RowKey> keys);

  [[nodiscard]] std::size_t size() const { return root_ ? root_->count : 0; }
  [[nodiscard]] bool empty() const { return !root_; }
  /// These two need a set that is not empty.
  [[nodiscard]] RowKey first() const;
  [[nodiscard]] RowKey last() const;
  [[nodiscard]] bool is_contiguous() const;

  /// How many of its keys are below `key`.
  [[nodiscard]] std::size_t rank(RowKey key) const;
  /// The key with that rank.
  [[nodiscard]] RowKey at(std::size_t position) const;
  /// Whether it has a key from `first` to `last`, both included.
  [[nodiscard]] bool has_any(RowKey first, RowKey last) const;
  /// Up to `count` keys, from the one with rank `position` on.
  [[nodiscard]] RowSet slice(std::size_t position, std::size_t count) const;
  [[nodiscard]] Array<RowKey> keys() const;

  void insert(const RowSet& rows);
  void remove(const RowSet& rows);

  [[nodiscard]] RowSet unite(const RowSet& other) const;
  [[nodiscard]] RowSet intersect(const RowSet& other) const;
  [[nodiscard]] RowSet minus(const RowSet& other) const;

  [[nodiscard]] row_tree::Cursor cursor() const { return row_tree::Cursor(root_.get()); }

private:
  friend class RowSetBuilder;

  row_tree::NodePtr root_;
};

/// Makes a row set from keys given in ascending order.
class RowSetBuilder {
public:
  void add(RowKey key) { add_word(row_tree::word_of(key), row_tree::bit_of(key)); }
  void add_range(RowKey first, std::size_t size);
  /// Adds `first + n` for each set bit n.
  void add_bits(RowKey first, std::uint64_t bits);
  void add_all(const RowSet& rows);
  /// Adds the keys of `keys` whose bit in `chosen` is set.
  void add_chosen(Keys keys, const std::uint64_t* chosen);
  /// Adds `key + distance` for the keys from `first` to `last` that the cursor has yet to pass.
  void add_from(row_tree::Cursor& cursor, RowKey first, RowKey last, std::int64_t distance = 0);

  [[nodiscard]] RowSet finish();

private:
  friend class RowSet;

  void add_word(std::uint64_t word, std::uint64_t bits) {
    if (word != open_word_) {
      close_word();
      open_word_ = word;
    }
    open_bits_ |= bits;
  }
  void add_span(row_tree::Span span);
  void close_word();
  void push(row_tree::Span span);

  std::vector<row_tree::NodePtr> full_leaves_;
  row_tree::NodePtr leaf_;
  std::uint64_t open_word_ = 0;
  std::uint64_t open_bits_ = 0;
};

/// Walks a row set in runs of at most `block_rows` keys: ranges, cut at block boundaries, where the
/// keys are consecutive, and lists elsewhere. The set must outlive it.
class KeyRuns {
public:
  explicit KeyRuns(const RowSet& rows);

  /// Moves to the next run, whose keys are valid until the next call. False at the end.
  bool next();
  [[nodiscard]] Keys keys() const { return keys_; }

private:
  void list_keys();

  row_tree::Cursor cursor_;
  std::size_t rows_left_;
  /// The part of a consecutive stretch that is still to be given out.
  RowKey range_first_ = 0;
  std::size_t range_size_ = 0;
  Buffer list_;
  Keys keys_;
};

template <class Visit> void for_each_run(const RowSet& rows, Visit&& visit) {
  for (KeyRuns runs(rows); runs.next();) {
    visit(runs.keys());
  }
}

/// Calls `visit(part, offset)` for consecutive parts of at most `block_rows` keys.
template <class Visit> void for_each_part(Keys keys, Visit&& visit) {
  for (std::size_t offset = 0; offset < keys.size(); offset += block_rows) {
    visit(keys.slice(offset, std::min(block_rows, keys.size() - offset)), offset);
  }
}

} // namespace tickgraph
