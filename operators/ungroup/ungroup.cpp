#include "operators/ungroup/ungroup.hpp"

#include "base/errors.hpp"
#include "operators/row_key_bits.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

class UngroupedColumn final : public ColumnSource {
public:
  /// Unless it `expands` vectors, it repeats values.
  UngroupedColumn(ColumnPtr inner, std::shared_ptr<const Ungroup::Base> base, bool expands)
      : ColumnSource(expands ? inner->type().element() : inner->type()), inner_(std::move(inner)),
        base_(std::move(base)), expands_(expands) {}

  [[nodiscard]] bool is_computed() const override { return inner_->is_computed(); }

  [[nodiscard]] Chunk read(Keys keys, Version version) const override {
    const std::size_t base = version == Version::Current ? base_->current : base_->previous;
    Array<RowKey> rows;
    Array<Vectors::Range> ranges;
    rows.reserve(keys.size());
    ranges.reserve(keys.size());
    for (std::size_t index = 0; index < keys.size(); ++index) {
      const RowKey key = keys[index];
      if (rows.empty() || rows.back() != key >> base) {
        rows.push_back(key >> base);
      } else if (key == keys[index - 1] + 1) {
        ++ranges.back().count;
        continue;
      }
      ranges.push_back({rows.size() - 1, static_cast<std::size_t>(key) & low_bits(base), 1});
    }
    const Keys inner_keys = keys.is_ascending() ? Keys::ascending(rows) : Keys(rows);
    if (expands_) {
      const Vectors vectors(*inner_, inner_keys, version);
      for (Vectors::Range& range : ranges) {
        range.first -= vectors.origin(range.row);
      }
      return vectors.elements(ranges);
    }
    Array<std::uint32_t> repeated(keys.size());
    std::uint32_t* next = repeated.data();
    for (const Vectors::Range& range : ranges) {
      next = std::fill_n(next, range.count, static_cast<std::uint32_t>(range.row));
    }
    return inner_->read(inner_keys, version).take(repeated);
  }

  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override {
    return std::make_shared<UngroupedColumn>(
        freezer(inner_),
        std::make_shared<Ungroup::Base>(Ungroup::Base{base_->current, base_->current}), expands_);
  }

private:
  ColumnPtr inner_;
  std::shared_ptr<const Ungroup::Base> base_;
  bool expands_;
};

/// Builds a set of the result's rows from places within the parent's rows.
class Places {
public:
  explicit Places(std::size_t base) : base_(base) {}

  void add(RowKey row, std::size_t first, std::size_t end) {
    if (first < end) {
      rows_.add_range((row << base_) + static_cast<RowKey>(first), end - first);
    }
  }
  RowSet finish() { return rows_.finish(); }

private:
  std::size_t base_;
  RowSetBuilder rows_;
};

} // namespace

Ungroup::Ungroup(const EnvironmentPtr& environment, TablePtr parent, Options options)
    : Operator(environment), parent_(std::move(parent)), options_(std::move(options)),
      base_(std::make_shared<Base>(Base{options_.minimum_base, options_.minimum_base})) {
  std::vector<Field> fields;
  std::vector<ColumnPtr> columns;
  for (std::size_t column = 0; column + options_.hidden_columns < parent_->schema.size();
       ++column) {
    const bool expands = std::ranges::find(options_.columns, column) != options_.columns.end();
    columns.push_back(std::make_shared<UngroupedColumn>(parent_->columns[column], base_, expands));
    fields.push_back({parent_->schema[column].name, columns.back()->type()});
  }
  // A new base shifts the rows of even a table that only adds.
  const bool keeps_growth = !parent_->is_ticking() || parent_->growth == Growth::Blink;
  define({std::move(fields), std::move(columns), nullptr,
          keeps_growth ? parent_->growth : Growth::Any});
}

Delta Ungroup::step(const Step& step) {
  const Delta& in = *step.parents[0];
  const auto places = [](std::span<const Extent> extents, std::size_t base) {
    Places all(base);
    for (const Extent& extent : extents) {
      all.add(extent.row, extent.first, extent.end);
    }
    return all.finish();
  };
  const Array<Extent> added = extents_of(in.added, Version::Current);
  const Array<Extent> modified = extents_of(in.modified, Version::Current);
  fit_base(added, modified);
  Delta out{.removed = parent_->growth == Growth::Blink
                           ? rows()
                           : places(extents_of(in.removed, Version::Previous), base_->previous),
            .shifts = shifts_for(in),
            .added = places(added, base_->current)};
  if (!modified.empty()) {
    follow_modified(in, modified, out);
  }
  out.apply_to(rows());
  return out;
}

Array<Ungroup::Extent> Ungroup::extents_of(const RowSet& rows, Version version) const {
  Array<Extent> extents(rows.size());
  Extent* next = extents.data();
  for_each_run(rows, [&](Keys keys) {
    for (std::size_t index = 0; index < options_.columns.size(); ++index) {
      const std::size_t column = options_.columns[index];
      const Vectors vectors(*parent_->columns[column], keys, version);
      for (std::size_t row = 0; row < keys.size(); ++row) {
        Extent& extent = next[row];
        const std::size_t end = vectors.origin(row) + vectors.size(row);
        if (index > 0 && end != extent.end && !options_.pads) {
          fail(ErrorKind::Evaluation,
               "at row key {}, '{}' has {} elements but '{}' has {}; pass null_fill to pad the "
               "shorter",
               keys[row], parent_->schema[options_.columns[0]].name, extent.end,
               parent_->schema[column].name, end);
        }
        extent = {keys[row], vectors.origin(row), std::max(end, extent.end)};
      }
    }
    next += keys.size();
  });
  return extents;
}

void Ungroup::fit_base(std::span<const Extent> added, std::span<const Extent> modified) {
  std::size_t longest = 1;
  for (const auto extents : {added, modified}) {
    for (const Extent& extent : extents) {
      longest = std::max(longest, extent.end);
    }
  }
  base_->current = std::max<std::size_t>(base_->current, std::bit_width(longest - 1));
  const RowSet& rows = parent_->rows();
  if (!rows.empty() && rows.last() >> (row_key_bits - base_->current) != 0) {
    fail(ErrorKind::Evaluation,
         "row key {} and {} bits for its elements need more than {} bits; flatten the table first",
         rows.last(), base_->current, row_key_bits);
  }
}

Shifts Ungroup::shifts_for(const Delta& in) const {
  const auto [base, old_base] = *base_;
  const auto last_place = static_cast<RowKey>(low_bits(old_base));
  Shifts shifts;
  if (base == old_base) {
    // A range may cover absent keys that are too large to have places.
    const auto highest = static_cast<RowKey>(low_bits(row_key_bits - base));
    for (const Shift& shift : in.shifts.ranges()) {
      const RowKey last = std::min(shift.last, highest - std::max<std::int64_t>(shift.distance, 0));
      if (shift.first <= last) {
        shifts.add({shift.first << base, last << base | last_place, shift.distance << base});
      }
    }
    return shifts;
  }
  const RowSet kept = parent_->rows().minus(in.added);
  const Array<RowKey> before = in.shifts.undo(kept).keys();
  const Array<RowKey> after = kept.keys();
  for (std::size_t index = 0; index < before.size(); ++index) {
    const RowKey first = before[index] << old_base;
    shifts.add({first, first | last_place, (after[index] << base) - first});
  }
  return shifts;
}

/// A group knows which of its elements changed. Of any other vector, all may have.
void Ungroup::follow_modified(const Delta& in, std::span<const Extent> now, Delta& out) const {
  std::vector<std::size_t> changed_vectors;
  bool all_changed = false;
  for (std::size_t column = 0; column < parent_->schema.size(); ++column) {
    if (!in.modified_columns.has(column)) {
      continue;
    }
    if (column < table()->schema.size()) {
      out.modified_columns.add(column);
    }
    if (std::ranges::find(options_.columns, column) != options_.columns.end()) {
      changed_vectors.push_back(column);
    } else {
      all_changed = true;
    }
  }
  const Array<Extent> before = extents_of(in.shifts.undo(in.modified), Version::Previous);
  Places removed(base_->previous);
  Places added(base_->current);
  Places modified(base_->current);
  std::vector<Vectors> vectors;
  std::vector<std::size_t> revalued;
  std::size_t index = 0;
  for_each_run(in.modified, [&](Keys keys) {
    vectors.clear();
    for (std::size_t at = 0; !all_changed && at < changed_vectors.size(); ++at) {
      all_changed =
          !vectors.emplace_back(*parent_->columns[changed_vectors[at]], keys, Version::Current)
               .are_groups();
    }
    for (std::size_t row = 0; row < keys.size(); ++row, ++index) {
      const Extent& was = before[index];
      const Extent& is = now[index];
      removed.add(was.row, was.first, std::min(was.end, is.first));
      removed.add(was.row, std::max(was.first, is.end), was.end);
      added.add(is.row, is.first, std::min(is.end, was.first));
      added.add(is.row, std::max(is.first, was.end), is.end);

      std::size_t same = all_changed ? 0 : is.end - is.first;
      revalued.clear();
      for (std::size_t at = 0; same > 0 && at < vectors.size(); ++at) {
        if (const GroupRows::Difference* difference = vectors[at].difference(row)) {
          same = std::min(same, difference->same_rows);
          revalued.insert(revalued.end(), difference->revalued.begin(), difference->revalued.end());
        }
      }
      std::ranges::sort(revalued);
      revalued.erase(std::unique(revalued.begin(), revalued.end()), revalued.end());
      for (const std::size_t element : revalued) {
        modified.add(is.row, is.first + element, is.first + std::min(element + 1, same));
      }
      modified.add(is.row, std::max(is.first + same, was.first), std::min(is.end, was.end));
    }
  });
  out.removed.insert(removed.finish());
  out.added.insert(added.finish());
  out.modified = modified.finish();
}

} // namespace tickgraph
