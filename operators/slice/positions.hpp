#pragma once

#include "storage/delta.hpp"
#include "storage/table_data.hpp"

#include <optional>

// A position is a row's rank in its table. Sets of positions are row sets too, and all that follows
// costs by the rows asked for, times at most a logarithm.

namespace tickgraph {

/// A table's rows now and as the cycle began, for columns that read by position.
struct RowVersions {
  RowSet current;
  RowSet previous;

  [[nodiscard]] const RowSet& of(Version version) const {
    return version == Version::Current ? current : previous;
  }
};

/// The positions in `all` of `rows`, which are among them.
RowSet positions_of(const RowSet& all, const RowSet& rows);
/// The keys of `all` at `positions`, which it has.
RowSet keys_at(const RowSet& all, const RowSet& positions);

/// Rows whose keys are consecutive both before and after a change.
struct Stretch {
  RowKey from;
  RowKey to;
  std::int64_t size;
};

/// Pairs two sets of one size by rank, in the longest stretches there are.
std::vector<Stretch> stretches_between(const RowSet& from, const RowSet& to);
/// The shifts of a table all of whose surviving rows go from the keys `from` to the keys `to`.
Shifts shifts_between(const RowSet& from, const RowSet& to);

/// Another table's column by position. Key n reads the row at position n, and is null if there is
/// no such row. With a `distance`, a key of that table reads the row so many positions after it.
class PositionColumn final : public ColumnSource {
public:
  PositionColumn(ColumnPtr inner, std::shared_ptr<const RowVersions> rows,
                 std::optional<std::int64_t> distance = {})
      : ColumnSource(inner->type()), inner_(std::move(inner)), rows_(std::move(rows)),
        distance_(distance) {}

  [[nodiscard]] bool is_computed() const override { return inner_->is_computed(); }
  [[nodiscard]] Chunk read(Keys keys, Version version) const override;
  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override;

private:
  [[nodiscard]] Chunk read_positions(Keys positions, Version version) const;

  ColumnPtr inner_;
  std::shared_ptr<const RowVersions> rows_;
  std::optional<std::int64_t> distance_;
};

} // namespace tickgraph
