#include "operators/aggregate/aggregator.hpp"
#include "operators/aggregate/best_of.hpp"
#include "operators/aggregate/ordered_values.hpp"
#include "operators/keys/keyed_rows.hpp"
#include "operators/keys/sort_keys.hpp"
#include "storage/packed_vector.hpp"

namespace tickgraph {
namespace {

/// Counts each value of each group, all in one hash table.
template <class T> class Occurrences {
public:
  Occurrences(const TableData& parent, std::size_t column, bool with_nulls)
      : values_(parent.columns[column]),
        pairs_(std::array{Field{"group", Type::Int}, parent.schema[column]}),
        with_nulls_(with_nulls), rows_leave_(parent.growth == Growth::Any) {}

  /// Calls `visit(values, row)` for each row that brings its group a value, or takes its last.
  template <class Visit> void apply(const GroupedRows& rows, Visit visit) {
    const std::size_t size = rows.keys.size();
    std::array chunks{Chunk(Type::Int, size), values_->read(rows.keys, rows.version())};
    std::ranges::copy(rows.groups, chunks[0].template mutable_cells<GroupId>().begin());
    std::array<KeyTable::Id, block_rows> ids; // NOLINT(*-member-init)
    pairs_.find_or_add(chunks, size, ids.data());
    counts_.resize(pairs_.id_bound());
    const OrderedValues<T> values(chunks[1]);
    for (std::size_t row = 0; row < size; ++row) {
      __builtin_prefetch(&counts_[ids[std::min(row + 16, size - 1)]]);
      if (!with_nulls_ && (values.is_null(row) || values.is_nan(row))) {
        continue;
      }
      std::uint64_t& count = counts_[ids[row]];
      if (rows.sign > 0 && count++ == 0) {
        pairs_.add_row(ids[row]);
        visit(values, row);
      } else if (rows.sign < 0 && --count == 0) {
        pairs_.remove_row(ids[row]);
        visit(values, row);
      }
    }
  }

  void settle() {
    if (rows_leave_) {
      pairs_.forget_dead_keys();
    }
  }

private:
  ColumnPtr values_;
  KeyedRows pairs_;
  Array<std::uint64_t> counts_;
  bool with_nulls_;
  bool rows_leave_;
};

template <class T> class DistinctCount final : public Aggregator {
public:
  DistinctCount(const TableData& parent, std::size_t column, bool with_nulls)
      : Aggregator(Type::Long, {column}), occurrences_(parent, column, with_nulls) {}

  void reserve(std::size_t bound) override { counts_.resize(bound); }

  void apply(const GroupedRows& rows) override {
    occurrences_.apply(rows, [&](const OrderedValues<T>&, std::size_t row) {
      counts_[rows.groups[row]] += rows.sign;
    });
  }

  void settle() override { occurrences_.settle(); }

  [[nodiscard]] Chunk results(std::span<const GroupId> groups) override {
    return chunk_of_ordered(Type::Long, groups.size(), [&](std::size_t index) {
      const std::int64_t count = counts_[groups[index]];
      return count > 0 ? std::optional(ordered_word(count)) : std::nullopt;
    });
  }

private:
  Occurrences<T> occurrences_;
  Array<std::int64_t> counts_;
};

/// A group's vector is made again only when a value comes or goes.
template <class T> class Distinct final : public Aggregator {
public:
  Distinct(const TableData& parent, std::size_t column, bool with_nulls)
      : Aggregator(Type::vector_of(parent.schema[column].type), {column}),
        values_(parent.columns[column]), with_nulls_(with_nulls) {
    if (parent.growth == Growth::Any) {
      occurrences_.emplace(parent, column, with_nulls);
    }
  }

  void reserve(std::size_t bound) override { groups_.resize(bound); }

  void apply(const GroupedRows& rows) override {
    const auto note = [&](const OrderedValues<T>& values, std::size_t row) {
      Group& group = groups_[rows.groups[row]];
      if (values.is_null(row)) {
        group.has_null = rows.sign > 0;
      } else if (occurrences_ || !try_add(group, values[row])) {
        edits_.push_back({rows.groups[row], rows.sign > 0, T(values[row])});
      }
    };
    if (occurrences_) {
      occurrences_->apply(rows, note);
      return;
    }
    // Where no row leaves, the groups' own values tell which are new.
    const OrderedValues<T> values(values_->read(rows.keys, rows.version()));
    for (std::size_t row = 0; row < rows.keys.size(); ++row) {
      prefetch_ahead(groups_, rows.groups, row);
      if (with_nulls_ || !(values.is_null(row) || values.is_nan(row))) {
        note(values, row);
      }
    }
    if (edits_.size() > value_count_ + 4 * block_rows) {
      settle();
    }
  }

  void settle() override {
    if (occurrences_) {
      occurrences_->settle();
    }
    std::ranges::sort(edits_, [](const Edit& a, const Edit& b) {
      return a.group != b.group ? a.group < b.group : a.value < b.value;
    });
    Change change;
    for (auto next = edits_.begin(); next != edits_.end();) {
      const GroupId id = next->group;
      change.came.clear();
      change.went.clear();
      for (; next != edits_.end() && next->group == id; ++next) {
        Array<T>& side = next->comes ? change.came : change.went;
        if (side.empty() || side.back() != next->value) {
          side.push_back(std::move(next->value));
        }
      }
      if (change.came != change.went) {
        groups_[id].is_stale = true;
        value_count_ += change.came.size() - change.went.size();
        edit(groups_[id].values, change);
      }
    }
    edits_.clear();
    if (edits_.capacity() > block_rows) {
      edits_.shrink_to_fit();
    }
  }

  [[nodiscard]] std::optional<std::vector<std::uint32_t>>
  changed(std::span<const GroupId> groups) const override {
    return indexes_where(groups, [this](GroupId group) {
      return groups_[group].is_stale || groups_[group].has_null != groups_[group].shows_null;
    });
  }

  [[nodiscard]] Chunk results(std::span<const GroupId> groups) override {
    const auto dictionary = std::make_shared<Dictionary>();
    Chunk vectors(type(), groups.size(), dictionary);
    Array<OrderedView<T>> values;
    values.reserve(std::min(8 * groups.size(), block_rows));
    std::string packed;
    for (std::size_t first = 0, end = 0; first < groups.size(); first = end) {
      // Small groups share a chunk.
      for (values.clear(); end < groups.size() && values.size() < block_rows; ++end) {
        prefetch_ahead(groups_, groups, end);
        Group& group = groups_[groups[end]];
        group.is_stale = false;
        group.shows_null = group.has_null;
        values.resize(values.size() + (group.has_null ? 1 : 0));
        values.insert(values.end(), group.values.begin(), group.values.end());
      }
      Chunk elements = chunk_of_ordered(type().element(), values.size(), [&](std::size_t index) {
        return std::optional(values[index]);
      });
      for (std::size_t index = first, done = 0; index < end; ++index) {
        const Group& group = groups_[groups[index]];
        const std::size_t size = group.values.size() + (group.has_null ? 1 : 0);
        if (group.has_null) {
          elements.set_null(done);
        }
        vectors.mutable_cells<std::uint32_t>()[index] =
            dictionary->append(pack_vector(elements, done, size, packed));
        if (size == 0) {
          vectors.set_null(index);
        }
        done += size;
      }
    }
    return vectors;
  }

private:
  struct Group {
    /// Ascending.
    Array<T> values;
    bool has_null = false;
    bool shows_null = false;
    bool is_stale = false;

    [[gnu::always_inline]] void prefetch(Depth depth) const {
      __builtin_prefetch(values.data() + (depth == Depth::Near ? values.size() / 2 : 0));
    }
  };

  struct Edit {
    GroupId group;
    bool comes;
    T value;
  };

  struct Change {
    Array<T> came{};
    Array<T> went{};
  };

  /// Returns false if the value is new and the group too large to take its values one by one.
  bool try_add(Group& group, OrderedView<T> value) {
    Array<T>& values = group.values;
    values.reserve(64 / sizeof(T) / 2);
    // A count has no branch to mispredict.
    const auto place = std::is_integral_v<T> && values.size() <= 16
                           ? values.begin() + std::ranges::count_if(
                                                  values, [&](const T& old) { return old < value; })
                           : std::lower_bound(values.begin(), values.end(), value);
    if (place != values.end() && *place == value) {
      return true;
    }
    if (values.size() * sizeof(T) >= 1024) {
      return false;
    }
    values.emplace(place, value);
    group.is_stale = true;
    ++value_count_;
    return true;
  }

  /// Moves the values between one edit and the next as a block.
  static void edit(Array<T>& values, Change& change) {
    auto from =
        change.went.empty() ? values.end() : std::ranges::lower_bound(values, change.went[0]);
    auto to = from;
    for (const T& gone : change.went) {
      const auto found = std::lower_bound(from, values.end(), gone);
      to = std::move(from, found, to);
      from = found + 1;
    }
    values.erase(to, from);
    const auto kept = std::ssize(values);
    values.resize(values.size() + change.came.size());
    from = values.begin() + kept;
    to = values.end();
    for (auto come = change.came.rbegin(); come != change.came.rend(); ++come) {
      const auto place = std::upper_bound(values.begin(), from, *come);
      to = std::move_backward(place, from, to);
      *--to = std::move(*come);
      from = place;
    }
    if (values.capacity() > 4 * values.size()) {
      values.shrink_to_fit();
    }
  }

  ColumnPtr values_;
  bool with_nulls_;
  std::optional<Occurrences<T>> occurrences_;
  Array<Group> groups_;
  Array<Edit> edits_;
  std::size_t value_count_ = 0;
};

} // namespace

AggregatorPtr make_distinct_count(const TableData& parent, std::size_t column, bool with_nulls) {
  return make_ordered<Aggregator, DistinctCount>(parent.schema[column].type, parent, column,
                                                 with_nulls);
}

AggregatorPtr make_distinct(const TableData& parent, std::size_t column, bool with_nulls) {
  require_order(parent.schema[column]);
  return make_ordered<Aggregator, Distinct>(parent.schema[column].type, parent, column, with_nulls);
}

} // namespace tickgraph
