#include "operators/keys/keyed_rows.hpp"
#include "operators/source/appender.hpp"
#include "operators/source/sources.hpp"
#include "storage/sorting.hpp"

#include <algorithm>
#include <numeric>

namespace tickgraph {
namespace {

/// Calls `visit` with one chunk for each column, all of the same rows, however each is cut.
template <class Visit> void for_each_chunk_row(const Batch& batch, Visit visit) {
  const std::vector<Column>& columns = batch.columns();
  std::vector<std::size_t> chunk(columns.size());
  std::vector<std::size_t> offset(columns.size());
  std::vector<Chunk> parts(columns.size());
  for (std::size_t left = batch.size(); left > 0; left -= parts[0].size()) {
    std::size_t count = left;
    for (std::size_t column = 0; column < columns.size(); ++column) {
      count = std::min(count, columns[column].chunks()[chunk[column]].size() - offset[column]);
    }
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const Chunk& whole = columns[column].chunks()[chunk[column]];
      parts[column] = whole.slice(offset[column], count);
      offset[column] += count;
      if (offset[column] == whole.size()) {
        offset[column] = 0;
        ++chunk[column];
      }
    }
    visit(parts);
  }
}

class KeyedSource final : public Operator {
public:
  KeyedSource(const EnvironmentPtr& environment, const Schema& schema,
              const std::vector<std::string>& key_names)
      : Operator(environment), keyed_(schema.fields_at(schema.indexes_of(key_names))) {
    key_columns_ = schema.indexes_of(key_names);
    for (std::size_t column = 0; column < schema.size(); ++column) {
      if (std::ranges::find(key_columns_, column) == key_columns_.end()) {
        value_columns_.add(column);
      }
    }
    define({schema, add_columns(schema, false), nullptr, Growth::Any, false});
  }

private:
  Delta step(const Step& step) override {
    const RowKey first_new = keyed_.next_row();
    for (const Edit& edit : step.edits) {
      throw_if_failure(edit);
      if (const auto* added = std::get_if<edit::Add>(&edit)) {
        for_each_chunk_row(added->rows, [this](std::span<const Chunk> chunks) { add(chunks); });
      } else {
        for_each_chunk_row(std::get<edit::Remove>(edit).keys,
                           [this](std::span<const Chunk> chunks) { remove(chunks); });
      }
    }
    const RowSet created =
        RowSet::range(first_new, static_cast<std::size_t>(keyed_.next_row() - first_new));
    const RowSet gone = row_set_of_unsorted(removed_);
    Delta out{.removed = gone.minus(created),
              .added = created.minus(gone),
              .modified = row_set_of_unsorted(overwritten_).minus(created).minus(gone),
              .modified_columns = value_columns_};
    out.apply_to(rows());
    vacate(gone.intersect(created));
    removed_ = Array<RowKey>();
    overwritten_ = Array<RowKey>();
    keyed_.forget_dead_keys();
    return out;
  }

  void add(std::span<const Chunk> chunks) {
    const std::size_t count = chunks[0].size();
    std::vector<Chunk> keys;
    keys.reserve(key_columns_.size());
    for (const std::size_t column : key_columns_) {
      keys.push_back(chunks[column]);
    }
    ids_.resize(count);
    keyed_.find_or_add(keys, count, ids_.data());

    const RowKey first_new = keyed_.next_row();
    std::vector<std::uint32_t> fresh;
    std::vector<std::uint32_t> known;
    Array<RowKey> targets(count);
    std::ranges::transform(ids_, targets.begin(), [this](auto id) { return keyed_.row_of(id); });
    for (std::uint32_t row = 0; row < count; ++row) {
      // An earlier row of this chunk may have brought the key.
      targets[row] = targets[row] == no_row ? keyed_.row_of(ids_[row]) : targets[row];
      if (targets[row] == no_row) {
        keyed_.add_row(ids_[row]);
        fresh.push_back(row);
      } else {
        known.push_back(row);
      }
    }
    // In key order, each block is visited once. The sort is stable, so the last duplicate wins.
    Array<RowKey> known_keys(known.size());
    std::ranges::transform(known, known_keys.begin(), [&](auto row) { return targets[row]; });
    const std::array<const std::uint64_t*, 1> words = {
        reinterpret_cast<const std::uint64_t*>(known_keys.data())};
    Array<std::uint32_t> order = sorted_order(words, known.size(), executor());
    for (std::size_t index = 0; index < order.size(); ++index) {
      order[index] = known[order[index]];
      known_keys[index] = targets[order[index]];
    }

    executor().run_if(known.size() >= block_rows / 2, chunks.size(), [&](std::size_t column) {
      const Chunk& values = chunks[column];
      stored()[column]->write(Keys::range(first_new, fresh.size()),
                              known.empty() ? values : values.take(fresh), Cells::Unused);
      if (value_columns_.has(column)) {
        stored()[column]->write(Keys(known_keys), values.take(order), Cells::MaybeUsed);
      }
    });
    overwritten_.insert(overwritten_.end(), known_keys.begin(), known_keys.end());
  }

  void remove(std::span<const Chunk> keys) {
    ids_.resize(keys[0].size());
    keyed_.find_or_add(keys, ids_.size(), ids_.data());
    for (const KeyedRows::Id id : ids_) {
      if (keyed_.row_of(id) != no_row) {
        removed_.push_back(keyed_.remove_row(id));
      }
    }
  }

  std::vector<std::size_t> key_columns_;
  ColumnSet value_columns_;
  KeyedRows keyed_;
  Array<KeyedRows::Id> ids_;
  Array<RowKey> removed_;
  Array<RowKey> overwritten_;
};

} // namespace

OperatorPtr make_keyed_source(const EnvironmentPtr& environment, const Schema& schema,
                              const std::vector<std::string>& key_columns) {
  return std::make_unique<KeyedSource>(environment, schema, key_columns);
}

} // namespace tickgraph
