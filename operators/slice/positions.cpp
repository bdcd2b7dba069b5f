#include "operators/slice/positions.hpp"

#include "storage/redirected_column.hpp"

namespace tickgraph {
namespace {

using row_tree::Cursor;
using row_tree::key_of;
using row_tree::word_of;

std::size_t bits_below(std::uint64_t bits, RowKey key) {
  return count_bits(bits & (row_tree::bit_of(key) - 1));
}

/// Rank and select for requests that mostly go forwards a little, which then need no search.
class Walker {
public:
  explicit Walker(const RowSet& rows) : rows_(rows), at_(rows.cursor()) {}

  /// Of a position that there is.
  RowKey key_at(std::size_t position) {
    for (int step = 0; step < most_steps && position - before_ < reach(); ++step, pass_span()) {
      if (const std::size_t rank = position - before_; rank < span_size()) {
        return key_of(at_.word(), at_.bits() == all_bits ? rank : nth_set_bit(at_.bits(), rank));
      }
    }
    const RowKey key = rows_.at(position);
    jump(key, position);
    return key;
  }

  /// Of a key that there is.
  std::size_t position_of(RowKey key) {
    const std::uint64_t word = word_of(key);
    for (int step = 0; step < most_steps && word >= at_.word(); ++step, pass_span()) {
      if (word < at_.end()) {
        return before_ + (word - at_.word()) * 64 + bits_below(at_.bits(), key);
      }
    }
    const std::size_t position = rows_.rank(key);
    jump(key, position);
    return position;
  }

  /// The keys in the word of the last one asked for.
  [[nodiscard]] std::uint64_t bits() const { return at_.bits(); }

private:
  static constexpr int most_steps = 32;

  [[nodiscard]] std::size_t span_size() const {
    return (at_.end() - at_.word()) * count_bits(at_.bits());
  }
  [[nodiscard]] std::size_t reach() const { return span_size() + block_rows; }

  void pass_span() {
    before_ += span_size();
    at_.next();
  }

  void jump(RowKey key, std::size_t position) {
    at_ = rows_.cursor();
    at_.seek(word_of(key));
    before_ = position - bits_below(at_.bits(), key);
  }

  const RowSet& rows_;
  Cursor at_;
  /// The keys before the cursor's word.
  std::size_t before_ = 0;
};

/// Walks a set in ranges of consecutive keys, which may touch.
class Ranges {
public:
  explicit Ranges(const RowSet& rows) : at_(rows.cursor()) { load(); }

  [[nodiscard]] RowKey first() const { return first_; }
  /// 0 at the end.
  [[nodiscard]] std::int64_t size() const { return size_; }

  void pass(std::int64_t count) {
    size_ -= count;
    if (size_ > 0) {
      first_ += count;
    } else {
      load();
    }
  }

private:
  void load() {
    if (bits_ == 0) {
      if (!at_.valid()) {
        return;
      }
      word_ = at_.word();
      words_ = at_.end() - word_;
      bits_ = at_.bits();
      at_.next();
    }
    const std::size_t low = lowest_bit(bits_);
    const auto length = static_cast<std::size_t>(std::countr_one(bits_ >> low));
    first_ = key_of(word_, low);
    size_ = static_cast<std::int64_t>(length * words_);
    bits_ &= ~low_bits(low + length);
  }

  Cursor at_;
  std::uint64_t word_ = 0;
  std::uint64_t words_ = 0;
  std::uint64_t bits_ = 0;
  RowKey first_ = 0;
  std::int64_t size_ = 0;
};

} // namespace

RowSet positions_of(const RowSet& all, const RowSet& rows) {
  if (rows.size() == all.size()) {
    return RowSet::range(0, rows.size());
  }
  RowSetBuilder positions;
  Walker walker(all);
  for (Cursor at = rows.cursor(); at.valid(); at.next()) {
    const std::uint64_t bits = at.bits();
    const RowKey first = key_of(at.word(), lowest_bit(bits));
    const std::size_t position = walker.position_of(first);
    if (bits == walker.bits()) {
      positions.add_range(static_cast<RowKey>(position), (at.end() - at.word()) * count_bits(bits));
      continue;
    }
    const std::size_t base = position - bits_below(walker.bits(), first);
    for_each_set_bit(&bits, 64, [&](std::size_t bit) {
      positions.add(static_cast<RowKey>(base + count_bits(walker.bits() & low_bits(bit))));
    });
  }
  return positions.finish();
}

RowSet keys_at(const RowSet& all, const RowSet& positions) {
  RowSetBuilder keys;
  Walker walker(all);
  Cursor from = all.cursor();
  for (Ranges ranges(positions); ranges.size() > 0; ranges.pass(ranges.size())) {
    const auto start = static_cast<std::size_t>(ranges.first());
    const auto size = static_cast<std::size_t>(ranges.size());
    const RowKey first = walker.key_at(start);
    if (size == 1) {
      keys.add(first);
    } else {
      keys.add_from(from, first, walker.key_at(start + size - 1));
    }
  }
  return keys.finish();
}

std::vector<Stretch> stretches_between(const RowSet& from, const RowSet& to) {
  assert(from.size() == to.size());
  std::vector<Stretch> stretches;
  for (Ranges before(from), after(to); before.size() > 0;) {
    const std::int64_t size = std::min(before.size(), after.size());
    if (!stretches.empty() && before.first() - stretches.back().from == stretches.back().size &&
        after.first() - stretches.back().to == stretches.back().size) {
      stretches.back().size += size;
    } else {
      stretches.push_back({before.first(), after.first(), size});
    }
    before.pass(size);
    after.pass(size);
  }
  return stretches;
}

Shifts shifts_between(const RowSet& from, const RowSet& to) {
  Shifts shifts;
  Shift open{};
  for (const Stretch& stretch : stretches_between(from, to)) {
    // No survivor lies between two stretches, so one shift may span them.
    if (stretch.to - stretch.from != open.distance) {
      shifts.add(open);
      open = {stretch.from, 0, stretch.to - stretch.from};
    }
    open.last = stretch.from + (stretch.size - 1);
  }
  shifts.add(open);
  return shifts;
}

Chunk PositionColumn::read(Keys keys, Version version) const {
  if (!distance_) {
    return read_positions(keys, version);
  }
  Walker walker(rows_->of(version));
  const auto position_for = [&](RowKey key) {
    return static_cast<RowKey>(walker.position_of(key)) + *distance_;
  };
  const RowKey first = position_for(keys[0]);
  if (keys.is_ascending() && position_for(keys[keys.size() - 1]) - first + 1 == std::ssize(keys)) {
    return read_positions(Keys::range(first, keys.size()), version);
  }
  Chunk positions(Type::Long, keys.size());
  const auto cells = positions.mutable_cells<RowKey>();
  for (std::size_t index = 0; index < keys.size(); ++index) {
    cells[index] = position_for(keys[index]);
  }
  return read_positions(positions.cells<RowKey>(), version);
}

Chunk PositionColumn::read_positions(Keys positions, Version version) const {
  const RowSet& rows = rows_->of(version);
  const std::size_t count = positions.size();
  const bool is_contiguous = !rows.empty() && rows.is_contiguous();
  const RowKey first = is_contiguous ? rows.first() : 0;
  if (positions.is_range() && positions[0] >= 0 && positions[count - 1] < std::ssize(rows)) {
    if (is_contiguous) {
      return inner_->read(Keys::range(first + positions[0], count), version);
    }
    const RowSet part = rows.slice(static_cast<std::size_t>(positions[0]), count);
    return part.is_contiguous() ? inner_->read(Keys::range(part.first(), count), version)
                                : inner_->read(Keys::ascending(part.keys()), version);
  }
  Chunk keys(Type::Long, count);
  const auto cells = keys.mutable_cells<RowKey>();
  Walker walker(rows);
  for (std::size_t index = 0, size = rows.size(); index < count; ++index) {
    if (const auto position = static_cast<std::size_t>(positions[index]); position < size) {
      cells[index] = is_contiguous ? first + positions[index] : walker.key_at(position);
    } else {
      keys.set_null(index);
    }
  }
  return read_rows(*inner_, keys, version);
}

ColumnPtr PositionColumn::freeze(Freezer& freezer) const {
  return std::make_shared<PositionColumn>(
      freezer(inner_), std::make_shared<RowVersions>(RowVersions{rows_->current, rows_->current}),
      distance_);
}

} // namespace tickgraph
