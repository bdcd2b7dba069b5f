#include "base/errors.hpp"
#include "base/instants.hpp"
#include "operators/history/histories.hpp"
#include "recycler/flat_map.hpp"

#include <limits>

namespace tickgraph {
namespace {

using row_tree::word_of;
using Nanos = std::int64_t;

constexpr Nanos latest_time = std::numeric_limits<Nanos>::max();

/// Tells which rows may have aged out. It keeps one time for each word of 64 row keys, no later
/// than those of its rows. So times may come in any order, and a row that leaves costs nothing.
class Deadlines {
public:
  void note(std::uint64_t word, Nanos time) {
    const auto [known, is_new] = times_.try_emplace(word, time);
    if (is_new || time < known->second) {
      known->second = time;
      heap_.emplace_back(time, word);
      std::ranges::push_heap(heap_, std::greater());
    }
  }

  /// Forgets the words with a time before `cutoff`, and returns all their keys.
  RowSet take_before(Nanos cutoff) {
    Array<std::uint64_t> words;
    while (!heap_.empty() && heap_.front().first < cutoff) {
      std::ranges::pop_heap(heap_, std::greater());
      const auto [time, word] = heap_.back();
      heap_.pop_back();
      if (const auto known = times_.find(word); known != times_.end() && known->second == time) {
        times_.erase(known);
        words.push_back(word);
      }
    }
    std::ranges::sort(words);
    RowSetBuilder keys;
    for (const std::uint64_t word : words) {
      keys.add_bits(row_tree::key_of(word), all_bits);
    }
    return keys.finish();
  }

  /// Counts times that were superseded, and words that have lost their rows.
  [[nodiscard]] std::size_t size() const { return heap_.size(); }
  [[nodiscard]] Nanos earliest() const { return heap_.empty() ? latest_time : heap_.front().first; }

private:
  FlatMap<std::uint64_t, Nanos> times_;
  Array<std::pair<Nanos, std::uint64_t>> heap_;
};

/// Of the rows of `times` from `start` to before `stop`, which are at most 64: a bit for each whose
/// time is at or after `cutoff`, and the earliest such time.
std::pair<std::uint64_t, Nanos> find_recent(const Chunk& times, std::size_t start, std::size_t stop,
                                            Nanos cutoff) {
  const auto cells = times.cells<Nanos>().subspan(start, stop - start);
  if (times.validity() == nullptr) {
    const auto [least, most] = std::ranges::minmax(cells);
    if (least >= cutoff || most < cutoff) {
      return {least >= cutoff ? low_bits(cells.size()) : 0, least};
    }
  }
  std::uint64_t recent = 0;
  Nanos earliest = latest_time;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const bool is_recent = cells[index] >= cutoff && !times.is_null(start + index);
    recent |= std::uint64_t{is_recent} << index;
    earliest = std::min(earliest, is_recent ? cells[index] : latest_time);
  }
  return {recent, earliest};
}

/// Those of `rows` whose time is at or after `cutoff`. They are noted in `deadlines`, if given.
RowSet recent_rows(const ColumnSource& column, const RowSet& rows, Nanos cutoff,
                   Deadlines* deadlines) {
  RowSetBuilder result;
  for_each_run(rows, [&](Keys keys) {
    const Chunk times = column.read(keys, Version::Current);
    for (std::size_t start = 0, stop = 0; start < keys.size(); start = stop) {
      const std::uint64_t word = word_of(keys[start]);
      stop = std::min(keys.size(), start + 64 - static_cast<std::size_t>(keys[start]) % 64);
      if (word_of(keys[stop - 1]) != word) {
        for (stop = start + 1; word_of(keys[stop]) == word;) {
          ++stop;
        }
      }
      const auto [recent, earliest] = find_recent(times, start, stop, cutoff);
      result.add_chosen(keys.slice(start, stop - start), &recent);
      if (recent != 0 && deadlines != nullptr) {
        deadlines->note(word, earliest);
      }
    }
  });
  return result.finish();
}

/// A filter by age. It shares its parent's columns and keys, except that it must copy blink rows.
class KeepLast final : public Operator {
public:
  explicit KeepLast(const Request& request)
      : Operator(request.environment), parent_(request.parent),
        time_column_(parent_->schema.index_of(request.arguments.text("ts_col"))),
        duration_(request.arguments.duration("duration")) {
    if (const Field& field = parent_->schema[time_column_]; field.type != Type::Instant) {
      fail(ErrorKind::TypeMismatch,
           "column '{}' is {} but must be an instant; convert it with a function such as "
           "epochMillisToInstant or parseInstant",
           field.name, field.type.name());
    }
    if (duration_ <= Duration::zero()) {
      fail(ErrorKind::InvalidArgument, "duration is {} but must be positive",
           Value(duration_).to_string());
    }
    if (parent_->growth == Growth::Blink) {
      limit_reuse(Reuse::WhileUnchanged);
      define({parent_->schema, add_columns(parent_->schema, false), nullptr, Growth::Any});
      return;
    }
    limit_reuse(parent_->is_ticking() ? Reuse::Always : Reuse::Never);
    define({parent_->schema, parent_->columns, nullptr,
            parent_->is_ticking() ? Growth::Any : Growth::Static, parent_->has_dense_keys});
  }

  [[nodiscard]] Wake wake() const override {
    if (table()->rows().empty()) {
      return {};
    }
    return {
        add_capped(add_capped(Instant(Duration(deadlines_.earliest())), duration_), Duration(1))};
  }

private:
  Delta step(const Step& step) override {
    const Nanos cutoff =
        (std::max(step.time, Instant::min() + duration_) - duration_).time_since_epoch().count();
    Delta out;
    if (const DeltaPtr& in = step.parents[0]) {
      out =
          parent_->growth == Growth::Blink ? copy_arrivals(in->added, cutoff) : follow(*in, cutoff);
    }
    // Once most deadlines are of no row, all are made anew.
    const bool starts_over = deadlines_.size() > 2 * rows().size() + block_rows;
    if (starts_over) {
      deadlines_ = {};
    }
    const RowSet due = starts_over ? rows() : rows().intersect(deadlines_.take_before(cutoff));
    drop(due.minus(watch(due, cutoff)), out);
    return out;
  }

  Delta copy_arrivals(const RowSet& arrived, Nanos cutoff) {
    const RowSet kept = recent_rows(*parent_->columns[time_column_], arrived, cutoff, nullptr);
    store_rows(*parent_, kept, stored(), next_key_, executor());
    Delta out{.added = watch(RowSet::range(next_key_, kept.size()), cutoff)};
    next_key_ += std::ssize(kept);
    rows().insert(out.added);
    return out;
  }

  Delta follow(const Delta& in, Nanos cutoff) {
    Delta out = follow_parent(in, rows());
    out.modified = rows().intersect(in.modified);
    out.modified_columns = in.modified_columns;
    // Rows that moved need a deadline under their new keys.
    RowSet changed = in.added.unite(out.shifts.moved_to(rows()).to);
    if (in.modified_columns.has(time_column_)) {
      changed.insert(in.modified);
    }
    const RowSet recent = watch(changed, cutoff);
    out.added = recent.minus(rows());
    drop(changed.minus(recent).intersect(rows()), out);
    rows().insert(out.added);
    return out;
  }

  /// Returns those of `rows` that are recent, and sees to it that they leave in time.
  RowSet watch(const RowSet& rows, Nanos cutoff) {
    return recent_rows(*table()->columns[time_column_], rows, cutoff,
                       parent_->is_ticking() ? &deadlines_ : nullptr);
  }

  void drop(const RowSet& aged, Delta& out) {
    rows().remove(aged);
    out.modified.remove(aged);
    out.removed.insert(out.shifts.undo(aged));
  }

  TablePtr parent_;
  std::size_t time_column_;
  Duration duration_;
  Deadlines deadlines_;
  RowKey next_key_ = 0;
};

} // namespace

OperatorPtr make_keep_last(const Request& request) { return std::make_unique<KeepLast>(request); }

} // namespace tickgraph
