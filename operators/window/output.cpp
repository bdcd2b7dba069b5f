#include "operators/window/output.hpp"

#include "base/errors.hpp"
#include "operators/differing_rows.hpp"
#include "storage/sorting.hpp"

namespace tickgraph::window {

void Output::write_nulls(const RowSet& rows, Cells cells) {
  for_each_run(rows, [&](Keys keys) {
    write(keys, Chunk::repeat(Value::null(column_->type()), keys.size()), cells);
  });
}

void Output::revise(std::span<const RowKey> keys, const Chunk& results, Cells cells) {
  if (!overflowed_.empty()) {
    Array<RowKey> mended(keys.begin(), keys.end());
    overflowed_.remove(row_set_of_unsorted(mended));
  }
  for_each_part(keys, [&](Keys part, std::size_t offset) {
    const Chunk values = narrowed(results.slice(offset, part.size()), column_->type());
    const auto rows =
        differing_rows(values, column_->read(part, Version::Current), [](auto) { return false; });
    const std::size_t first = changed_.size();
    std::ranges::transform(rows, std::back_inserter(changed_),
                           [&](std::uint32_t row) { return part[row]; });
    write(std::span<const RowKey>(changed_).subspan(first), values.take(rows), cells);
  });
}

RowSet Output::finish() {
  if (!overflowed_.empty()) {
    fail(ErrorKind::Evaluation, "{}", function_.overflow);
  }
  Array<RowKey> changed = std::exchange(changed_, {});
  RowSet rows = std::exchange(rewritten_, {});
  if (!changed.empty()) {
    rows.insert(row_set_of_unsorted(changed));
  }
  return rows;
}

} // namespace tickgraph::window
