#include "storage/row_set.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace tickgraph {

using row_tree::Cursor;
using row_tree::key_of;
using row_tree::Node;
using row_tree::Span;
using row_tree::word_of;

namespace {

std::size_t offset_in_word(RowKey key) { return static_cast<std::size_t>(key) % 64; }

/// The bits of `word` that stand for keys from `first` to `last`.
std::uint64_t bits_between(std::uint64_t word, RowKey first, RowKey last) {
  const std::uint64_t from_first =
      word == word_of(first) ? all_bits << offset_in_word(first) : all_bits;
  return word == word_of(last) ? from_first & low_bits(offset_in_word(last) + 1) : from_first;
}

/// For each byte, the numbers of its set bits.
constexpr auto bits_of_byte = [] {
  std::array<std::array<RowKey, 8>, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    for (std::size_t bits = byte, count = 0; bits != 0; bits &= bits - 1) {
      table[byte][count++] = static_cast<RowKey>(lowest_bit(bits));
    }
  }
  return table;
}();

/// How far beyond its last key `list_word` may write.
constexpr std::size_t list_slack = 8;

/// Returns the end of the list.
RowKey* list_word(std::uint64_t word, std::uint64_t bits, RowKey* list) {
  if (count_bits(bits) <= 4) {
    for (; bits != 0; bits &= bits - 1) {
      *list++ = key_of(word, lowest_bit(bits));
    }
    return list;
  }
  // Writing eight keys for every byte takes a few vector stores, and no branch on the data.
  for (std::size_t bit = 0; bit < 64; bit += 8) {
    const std::uint64_t byte = bits >> bit & 0xff;
    for (std::size_t index = 0; index < 8; ++index) {
      list[index] = key_of(word, bit) + bits_of_byte[byte][index];
    }
    list += count_bits(byte);
  }
  return list;
}

} // namespace

RowSet RowSet::range(RowKey first, std::size_t size) {
  RowSetBuilder builder;
  builder.add_range(first, size);
  return builder.finish();
}

RowSet RowSet::of(std::span<const RowKey> keys) {
  RowSetBuilder builder;
  for (const RowKey key : keys) {
    builder.add(key);
  }
  return builder.finish();
}

RowKey RowSet::first() const {
  const Node* node = root_.get();
  while (!node->is_leaf()) {
    node = node->children.front().node.get();
  }
  return key_of(node->spans.front().word(), lowest_bit(node->spans.front().bits()));
}

RowKey RowSet::last() const {
  const Node* node = root_.get();
  while (!node->is_leaf()) {
    node = node->children.back().node.get();
  }
  return key_of(node->spans.back().end() - 1, highest_bit(node->spans.back().bits()));
}

bool RowSet::is_contiguous() const {
  return empty() || static_cast<std::size_t>(last() - first()) + 1 == size();
}

std::size_t RowSet::rank(RowKey key) const {
  const std::uint64_t word = word_of(key);
  if (empty() || root_->end() <= word) {
    return size();
  }
  std::size_t below = 0;
  const Node* node = root_.get();
  while (!node->is_leaf()) {
    const row_tree::Child* child = node->children.data();
    for (; child->end <= word; ++child) {
      below += child->count;
    }
    node = child->node.get();
  }
  const Span* span = node->spans.data();
  for (; span->end() <= word; ++span) {
    below += span->count();
  }
  if (span->word() <= word) {
    below += (word - span->word()) * 64 + count_bits(span->bits() & low_bits(offset_in_word(key)));
  }
  return below;
}

RowKey RowSet::at(std::size_t position) const {
  assert(position < size());
  const Node* node = root_.get();
  while (!node->is_leaf()) {
    const row_tree::Child* child = node->children.data();
    for (; child->count <= position; ++child) {
      position -= child->count;
    }
    node = child->node.get();
  }
  const Span* span = node->spans.data();
  for (; span->count() <= position; ++span) {
    position -= span->count();
  }
  if (span->is_run()) {
    return key_of(span->word(), position);
  }
  return key_of(span->word(), nth_set_bit(span->bits(), position));
}

bool RowSet::has_any(RowKey first, RowKey last) const {
  Cursor at = cursor();
  for (at.seek(word_of(first)); at.valid() && at.word() <= word_of(last); at.next()) {
    if ((at.bits() & bits_between(at.word(), first, last)) != 0) {
      return true;
    }
  }
  return false;
}

RowSet RowSet::slice(std::size_t position, std::size_t count) const {
  if (position == 0 && count >= size()) {
    return *this;
  }
  RowSetBuilder part;
  if (position < size() && count > 0) {
    Cursor from = cursor();
    part.add_from(from, at(position), at(position + std::min(count, size() - position) - 1));
  }
  return part.finish();
}

Array<RowKey> RowSet::keys() const {
  Array<RowKey> keys(empty() ? 0 : size() + list_slack);
  RowKey* end = keys.data();
  for (Cursor at = cursor(); at.valid(); at.next()) {
    for (std::uint64_t word = at.word(); word < at.end(); ++word) {
      end = list_word(word, at.bits(), end);
    }
  }
  keys.resize(size());
  return keys;
}

void RowSet::insert(const RowSet& rows) {
  if (empty()) {
    root_ = rows.root_;
  } else if (!rows.empty() && rows.root_ != root_) {
    row_tree::apply(root_, rows.cursor(), row_tree::Change::Insert);
  }
}

void RowSet::remove(const RowSet& rows) {
  if (rows.root_ == root_) {
    root_.reset();
  } else if (!empty() && !rows.empty()) {
    row_tree::apply(root_, rows.cursor(), row_tree::Change::Remove);
  }
}

RowSet RowSet::unite(const RowSet& other) const {
  if (other.empty()) {
    return *this;
  }
  const bool larger = size() >= other.size();
  RowSet result = larger ? *this : other;
  result.insert(larger ? other : *this);
  return result;
}

RowSet RowSet::intersect(const RowSet& other) const {
  if (root_ == other.root_) {
    return *this;
  }
  if (empty() || other.empty()) {
    return {};
  }
  RowSetBuilder common;
  for (Cursor left = cursor(), right = other.cursor(); left.valid() && right.valid();) {
    std::uint64_t passed = std::max(left.word(), right.word());
    if (const std::uint64_t end = std::min(left.end(), right.end()); passed < end) {
      if (const std::uint64_t bits = left.bits() & right.bits(); bits != 0) {
        common.add_span({passed, end, bits});
      }
      passed = end;
    }
    left.seek(passed);
    right.seek(passed);
  }
  return common.finish();
}

RowSet RowSet::minus(const RowSet& other) const {
  if (other.empty()) {
    return *this;
  }
  RowSetBuilder rest;
  Cursor right = other.cursor();
  for (Cursor left = cursor(); left.valid();) {
    const std::uint64_t word = left.word();
    right.seek(word);
    const bool overlaps = right.valid() && right.word() == word;
    const std::uint64_t next_change = overlaps        ? right.end()
                                      : right.valid() ? right.word()
                                                      : all_bits;
    const std::uint64_t end = std::min(left.end(), next_change);
    if (const std::uint64_t bits = left.bits() & ~(overlaps ? right.bits() : 0); bits != 0) {
      // A run loses whole words here, or else the one word that `right` has.
      rest.add_span({word, end, bits});
    }
    left.seek(end);
  }
  return rest.finish();
}

void RowSetBuilder::add_range(RowKey first, std::size_t size) {
  if (size == 0) {
    return;
  }
  const RowKey last = first + static_cast<RowKey>(size - 1);
  add_word(word_of(first), bits_between(word_of(first), first, last));
  if (word_of(last) > word_of(first) + 1) {
    add_span({word_of(first) + 1, word_of(last), all_bits});
  }
  add_word(word_of(last), bits_between(word_of(last), first, last));
}

void RowSetBuilder::add_bits(RowKey first, std::uint64_t bits) {
  const std::size_t offset = offset_in_word(first);
  if (bits << offset != 0) {
    add_word(word_of(first), bits << offset);
  }
  if (offset > 0 && bits >> (64 - offset) != 0) {
    add_word(word_of(first) + 1, bits >> (64 - offset));
  }
}

void RowSetBuilder::add_all(const RowSet& rows) {
  // Only the two outer leaves can join up with other keys, so those between them are shared.
  const auto add_node = [this](const auto& self, const row_tree::NodePtr& node, bool is_first,
                               bool is_last) -> void {
    for (const row_tree::Child& child : node->children) {
      self(self, child.node, is_first && &child == &node->children.front(),
           is_last && &child == &node->children.back());
    }
    if (is_first || is_last) {
      for (const Span span : node->spans) {
        add_span(span);
      }
    } else if (node->is_leaf()) {
      close_word();
      if (leaf_) {
        full_leaves_.push_back(std::exchange(leaf_, nullptr));
      }
      full_leaves_.push_back(node);
    }
  };
  if (!rows.empty()) {
    add_node(add_node, rows.root_, true, true);
  }
}

void RowSetBuilder::add_chosen(Keys keys, const std::uint64_t* chosen) {
  if (!keys.is_range()) {
    for_each_set_bit(chosen, keys.size(), [&](std::size_t index) { add(keys.list()[index]); });
    return;
  }
  for (std::size_t index = 0; index < keys.size(); index += 64) {
    add_bits(keys[index], chosen[index / 64] & low_bits(keys.size() - index));
  }
}

void RowSetBuilder::add_from(Cursor& cursor, RowKey first, RowKey last, std::int64_t distance) {
  for (cursor.seek(word_of(first)); cursor.valid() && cursor.word() <= word_of(last);
       cursor.next()) {
    const std::uint64_t word = cursor.word();
    if (cursor.bits() == all_bits) {
      const RowKey from = std::max(first, key_of(word));
      const RowKey to = std::min(last, key_of(cursor.end() - 1, 63));
      add_range(from + distance, static_cast<std::size_t>(to - from) + 1);
    } else if (const std::uint64_t bits = cursor.bits() & bits_between(word, first, last);
               bits != 0) {
      add_bits(key_of(word, lowest_bit(bits)) + distance, bits >> lowest_bit(bits));
    }
    if (cursor.end() > word_of(last)) {
      break; // The span may have keys beyond `last`, which a later call will want.
    }
  }
}

void RowSetBuilder::add_span(Span span) {
  if (!span.is_run()) {
    add_word(span.word(), span.bits());
    return;
  }
  close_word();
  push(span);
}

void RowSetBuilder::close_word() {
  if (open_bits_ != 0) {
    push({open_word_, open_word_ + 1, std::exchange(open_bits_, 0)});
  }
}

void RowSetBuilder::push(Span span) {
  if (leaf_) {
    Span& last = leaf_->spans.back();
    assert(last.end() <= span.word());
    if (last.is_run() && span.is_run() && last.end() == span.word()) {
      last = {last.word(), span.end(), all_bits};
      leaf_->count += span.count();
      return;
    }
    if (leaf_->spans.size() == row_tree::fanout) {
      full_leaves_.push_back(std::exchange(leaf_, nullptr));
    }
  }
  if (!leaf_) {
    leaf_ = new Node;
  }
  if (leaf_->spans.size() == leaf_->spans.capacity()) {
    leaf_->spans.reserve(full_leaves_.empty() && leaf_->spans.size() < 16 ? 16 : row_tree::fanout);
  }
  leaf_->spans.push_back(span);
  leaf_->count += span.count();
}

RowSet RowSetBuilder::finish() {
  close_word();
  RowSet rows;
  rows.root_ = std::exchange(leaf_, nullptr);
  if (!full_leaves_.empty()) {
    full_leaves_.push_back(std::move(rows.root_));
    rows.root_ = row_tree::join(std::exchange(full_leaves_, {}));
  }
  return rows;
}

KeyRuns::KeyRuns(const RowSet& rows) : cursor_(rows.cursor()), rows_left_(rows.size()) {
  if (!rows.empty() && rows.is_contiguous()) {
    range_first_ = key_of(cursor_.word(), lowest_bit(cursor_.bits()));
    range_size_ = rows.size();
  }
}

namespace {

/// Shorter runs of full words are listed with their neighbours, to keep chunks large.
constexpr std::uint64_t long_run_words = 16;

} // namespace

bool KeyRuns::next() {
  if (rows_left_ == 0) {
    return false;
  }
  if (range_size_ == 0 && cursor_.end() - cursor_.word() >= long_run_words) {
    range_first_ = key_of(cursor_.word());
    range_size_ = (cursor_.end() - cursor_.word()) * 64;
    cursor_.next();
  }
  if (range_size_ > 0) {
    const std::size_t to_block_end =
        block_rows - static_cast<std::size_t>(range_first_) % block_rows;
    keys_ = Keys::range(range_first_, std::min(range_size_, to_block_end));
    range_size_ -= keys_.size();
    range_first_ = range_size_ > 0 ? keys_[keys_.size()] : 0;
  } else {
    list_keys();
  }
  rows_left_ -= keys_.size();
  return true;
}

void KeyRuns::list_keys() {
  if (!list_) {
    list_ = Buffer(std::min(rows_left_ + list_slack, block_rows) * sizeof(RowKey));
  }
  RowKey* const list = list_.data<RowKey>();
  RowKey* end = list;
  while (cursor_.valid() && cursor_.end() - cursor_.word() < long_run_words &&
         static_cast<std::size_t>(end - list) + count_bits(cursor_.bits()) + list_slack <=
             block_rows) {
    const std::uint64_t word = cursor_.word();
    end = list_word(word, cursor_.bits(), end);
    cursor_.seek(word + 1);
  }
  keys_ = Keys::ascending({list, end});
}

} // namespace tickgraph
