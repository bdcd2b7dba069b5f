#include "operators/index/index_offer.hpp"

#include "operators/index/key_index.hpp"
#include "storage/sorting.hpp"

#include <tickgraph/error.hpp>

#include <algorithm>

namespace tickgraph {
namespace {

using Id = KeyTable::Id;

/// Sorting a row into its place costs about as much as testing the ids of this many.
constexpr std::size_t tests_per_sorted_row = 16;

/// Those of `candidates` whose key has one of these rows of the index.
RowSet rows_with(const KeyIndex& index, const RowSet& matches, const RowSet& candidates) {
  if (matches.size() == 1) {
    const RowSet& rows = index.row_set(matches.first(), Version::Current);
    return candidates.size() == index.source().rows().size() ? rows : candidates.intersect(rows);
  }
  const Array<RowKey> index_rows = matches.keys();
  std::size_t count = 0;
  for (const RowKey row : index_rows) {
    count += index.row_set(row, Version::Current).size();
  }
  if (count * tests_per_sorted_row < candidates.size()) {
    Array<RowKey> rows;
    rows.reserve(count);
    for (const RowKey row : index_rows) {
      std::ranges::copy(index.row_set(row, Version::Current).keys(), std::back_inserter(rows));
    }
    return candidates.intersect(row_set_of_unsorted(rows));
  }
  Array<std::uint8_t> passes(index.row_by_id().size());
  std::ranges::transform(index.row_by_id(), passes.begin(),
                         [&](RowKey row) { return std::ranges::binary_search(index_rows, row); });
  RowSetBuilder passed;
  for_each_run(candidates, [&](Keys run) {
    const Chunk ids = index.ids->read(run, Version::Current);
    std::array<std::uint64_t, words_for(block_rows)> bits{};
    std::size_t row = 0;
    for (const Id id : ids.cells<Id>()) {
      bits[row / 64] |= std::uint64_t{passes[id]} << row % 64;
      ++row;
    }
    passed.add_chosen(run, bits.data());
  });
  return passed.finish();
}

} // namespace

template <class LookUp>
void IndexedKeys::translate(std::span<const Id> own, Array<Id>& translated, LookUp look_up) const {
  Array<RowKey> rows(own.size());
  std::ranges::transform(own, rows.begin(), [this](Id id) { return index_->row_by_id()[id]; });
  std::vector<Chunk> values(places_.size());
  Array<Id> ids(std::min(own.size(), block_rows));
  for_each_part(Keys(rows), [&](Keys part, std::size_t offset) {
    std::ranges::transform(places_, values.begin(), [&](std::size_t place) {
      return index_->keys_table.columns[place]->read(part, Version::Current);
    });
    look_up(values, part.size(), ids.data());
    for (std::size_t index = 0; index < part.size(); ++index) {
      translated[own[offset + index]] = ids[index];
    }
  });
}

void IndexedKeys::find_or_add(KeyTable& keys, Keys rows, Id* ids) {
  if (added_.empty()) {
    ++index_->uses;
    added_.assign(index_->row_by_id().size(), KeyTable::no_id);
  }
  const Chunk own = index_->ids->read(rows, Version::Current);
  Array<Id> unseen;
  for (const Id id : own.cells<Id>()) {
    if (added_[id] == KeyTable::no_id) {
      added_[id] = 0;
      unseen.push_back(id);
    }
  }
  translate(unseen, added_, [&](const auto& values, std::size_t count, Id* out) {
    keys.find_or_add(values, count, out);
  });
  std::ranges::transform(own.cells<Id>(), ids, [this](Id id) { return added_[id]; });
}

bool IndexedKeys::find(const KeyTable& keys, Keys rows, Id* ids) {
  std::call_once(finding_, [&] {
    ++index_->uses;
    Array<Id> live;
    for (Id id = 0; id < index_->row_by_id().size(); ++id) {
      if (index_->row_by_id()[id] != no_row) {
        live.push_back(id);
      }
    }
    found_.resize(index_->row_by_id().size());
    translate(live, found_, [&](const auto& values, std::size_t count, Id* out) {
      keys.find(values, count, out);
    });
    keys_when_found_ = keys.size();
  });
  if (keys.size() != keys_when_found_) {
    return false;
  }
  const Chunk own = index_->ids->read(rows, Version::Current);
  std::ranges::transform(own.cells<Id>(), ids, [this](Id id) { return found_[id]; });
  return true;
}

std::weak_ptr<IndexedKeys> IndexOffer::keys_of(const TableData& table,
                                               std::span<const std::size_t> columns) {
  const std::shared_ptr<IndexOffer> offer = table.indexes.lock();
  if (!offer || !offer->lends_keys_) {
    return {};
  }
  for (const auto& index : offer->indexes_) {
    if (auto places = index->places_of(table, columns);
        places && columns.size() == index->key_column_count()) {
      return offer->lent_.emplace_back(std::make_shared<IndexedKeys>(index, std::move(*places)));
    }
  }
  return {};
}

const KeyIndex* IndexOffer::smallest_for_filter(const TableData& table,
                                                std::span<const std::size_t> columns) const {
  // The two zeros are one key, which a formula could tell apart.
  const auto is_floating = [&](std::size_t column) {
    return table.schema[column].type.is_floating();
  };
  const KeyIndex* smallest = nullptr;
  for (const auto& index : indexes_) {
    if (index->places_of(table, columns) &&
        (smallest == nullptr || index->row_sets().size() < smallest->row_sets().size())) {
      smallest = index.get();
    }
  }
  return lends_keys_ || columns.empty() || std::ranges::any_of(columns, is_floating) ? nullptr
                                                                                     : smallest;
}

bool IndexOffer::covers(const TableData& table, std::span<const std::size_t> columns) {
  const std::shared_ptr<IndexOffer> offer = table.indexes.lock();
  return offer && offer->smallest_for_filter(table, columns) != nullptr;
}

std::optional<RowSet> IndexOffer::filter(const TableData& table,
                                         std::span<const std::size_t> columns,
                                         const RowSet& candidates, double threshold,
                                         const std::function<RowSet(const TableData&)>& test) {
  const std::shared_ptr<IndexOffer> offer = table.indexes.lock();
  const KeyIndex* index = offer ? offer->smallest_for_filter(table, columns) : nullptr;
  if (index == nullptr || static_cast<double>(index->row_sets().size()) >=
                              threshold * static_cast<double>(candidates.size())) {
    return std::nullopt;
  }
  TableData keys{table.schema, std::vector<ColumnPtr>(table.columns.size()),
                 index->keys_table.tracked};
  const std::vector<std::size_t> places =
      index->places_of(table, columns).value_or(std::vector<std::size_t>());
  for (std::size_t slot = 0; slot < places.size(); ++slot) {
    keys.columns[columns[slot]] = index->keys_table.columns[places[slot]];
  }
  RowSet matches;
  try {
    matches = test(keys);
  } catch (const Error&) {
    // An earlier filter may drop the rows with that key. If not, testing them will fail.
    return std::nullopt;
  }
  ++index->uses;
  return rows_with(*index, matches, candidates);
}

} // namespace tickgraph
