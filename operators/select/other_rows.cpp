#include "operators/select/other_rows.hpp"

#include "base/errors.hpp"
#include "operators/select/replaced_column.hpp"
#include "storage/packed_vector.hpp"
#include "storage/segments.hpp"

namespace tickgraph {

void OtherRows::admit(const Formula& formula) {
  if (!table_->is_ticking() || table_->growth == Growth::Blink) {
    return;
  }
  for (const Reach& reach : formula.reaches()) {
    if (reach.kind == Reach::Indexed || reach.kind == Reach::Whole) {
      fail(ErrorKind::InvalidArgument,
           "\"{}\" uses a column as a vector, so any change to this table could change every row; "
           "that is allowed on static and blink tables, and Column_[ii - n] or [ii + n], with a "
           "literal n, on any",
           formula.text());
    }
    if (reach.distance > 0 || (reach.distance < 0 && growth_ != Growth::AppendOnly)) {
      growth_ = Growth::Any;
    }
  }
}

ColumnPtr OtherRows::by_position(const ColumnPtr& column, Reach reach) const {
  return std::make_shared<PositionColumn>(
      column, rows_, reach.kind == Reach::Neighbour ? std::optional(reach.distance) : std::nullopt);
}

ColumnPtr OtherRows::as_vector(const ColumnPtr& column, Executor& executor) const {
  const auto chunks = read_all({&column, 1}, table_->rows(), Version::Current, executor, false);
  // With a distinct dictionary, formulas compute what depends on the vector alone only once.
  const auto dictionary = std::make_shared<Dictionary>(true);
  Chunk vector(Type::vector_of(column->type()), 1, dictionary);
  vector.mutable_cells<std::uint32_t>()[0] =
      chunks[0].empty() ? 0
                        : dictionary->append(pack_vector(Chunk::concat(column->type(), chunks[0])));
  return std::make_shared<RepeatedColumn>(std::move(vector));
}

void OtherRows::follow(const Delta& delta) {
  rows_->current = table_->rows();
  if (growth_ != Growth::Any) {
    return;
  }
  const auto others = [](const RowSet& all, const RowSet& rows) {
    return RowSet::range(0, all.size()).minus(positions_of(all, rows));
  };
  survivors_ = others(rows_->current, delta.added);
  stretches_ = stretches_between(others(rows_->previous, delta.removed), survivors_);
}

RowSet OtherRows::affected(const RowSet& modified, std::int64_t distance) const {
  // Within a stretch neighbours stay, and so do the nulls beyond an end of the table that it keeps.
  RowSetBuilder edges;
  for (const auto& [from, to, size] : stretches_) {
    const bool keeps_end = distance < 0 ? from == 0 && to == 0
                                        : from + size == std::ssize(rows_->previous) &&
                                              to + size == std::ssize(rows_->current);
    const std::int64_t count = keeps_end ? 0 : std::min(size, std::abs(distance));
    edges.add_range(distance < 0 ? to : to + size - count, static_cast<std::size_t>(count));
  }
  RowSetBuilder readers;
  const RowSet positions = positions_of(rows_->current, modified);
  row_tree::Cursor cursor = positions.cursor();
  readers.add_from(cursor, std::max<std::int64_t>(distance, 0), std::ssize(rows_->current),
                   -distance);
  return keys_at(rows_->current, edges.finish().unite(readers.finish().intersect(survivors_)));
}

} // namespace tickgraph
