#include "operators/join/left_keys.hpp"

#include "operators/differing_rows.hpp"
#include "operators/join/longs.hpp"
#include "storage/segments.hpp"

namespace tickgraph {

LeftKeys::LeftKeys(const EnvironmentPtr& environment, const TablePtr& left,
                   const std::vector<std::size_t>& key_columns, KeyTable& keys, bool indexed,
                   Translate translate)
    : Operator(environment), key_columns_(key_columns), keys_(keys), reader_(*left, key_columns),
      translate_(std::move(translate)) {
  if (indexed) {
    splitter_.emplace(left, key_columns, keys);
  }
  TableData table = *left;
  table.schema = {{"Value", Type::Long}};
  table.columns = add_columns(table.schema, left->has_dense_keys);
  define(std::move(table));
}

Chunk LeftKeys::chunk_of(std::span<const KeyTable::Id> ids) {
  Chunk chunk(Type::Long, ids.size());
  std::ranges::transform(ids, chunk.mutable_cells<std::int64_t>().begin(), [](KeyTable::Id id) {
    return id == KeyTable::no_id ? -1 : std::int64_t{id};
  });
  null_negatives(chunk);
  return chunk;
}

Delta LeftKeys::step(const Step& step) {
  rekeyed_ = {};
  if (!step.parents[0]) {
    return {};
  }
  const Delta& in = *step.parents[0];
  const Cells cells = move_stored(in);
  if (splitter_) {
    index(in, cells);
  } else {
    if (step.is_first_load && table()->is_ticking()) {
      keys_.prepare_to_find();
    }
    look_up(in.added, cells);
    if (in.modified_columns.has_any(key_columns_)) {
      look_up_again(in.modified);
    }
  }
  return same_as_parent();
}

void LeftKeys::index(const Delta& delta, Cells cells) {
  const Regrouping change = splitter_->regroup(delta);
  rekeyed_ = change.rekeyed.to;
  const KeyTable::Id* ids = change.added_groups.data();
  for_each_run(change.added, [&](Keys run) {
    stored()[0]->write(run, translate_(run, {ids, run.size()}),
                       rekeyed_.empty() ? cells : Cells::MaybeUsed);
    ids += run.size();
  });
  groups_.apply(splitter_->split_membership(delta, change));
}

void LeftKeys::look_up(const RowSet& rows, Cells cells) {
  if (rows.size() < parallel_rows) {
    for_each_run(rows, [&](Keys run) { stored()[0]->write(run, values_of(run), cells); });
    return;
  }
  const Segments segments(rows);
  std::vector<std::vector<Chunk>> parts(segments.size());
  executor().run(parts.size(), [&](std::size_t index) {
    for_each_run(segments[index], [&](Keys run) { parts[index].push_back(values_of(run)); });
  });
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const std::vector<Chunk> part = std::move(parts[index]);
    const Chunk* next = part.data();
    for_each_run(segments[index], [&](Keys run) { stored()[0]->write(run, *next++, cells); });
  }
}

void LeftKeys::look_up_again(const RowSet& rows) {
  RowSetBuilder changed;
  for_each_run(rows, [&](Keys run) {
    const Chunk now = values_of(run);
    // The old values are dropped before the write, which would otherwise copy their block.
    const std::vector<std::uint32_t> positions = differing_rows(
        values()->read(run, Version::Current), now, [](std::uint32_t /*row*/) { return false; });
    Array<RowKey> keys;
    for (const std::uint32_t row : positions) {
      changed.add(run[row]);
      keys.push_back(run[row]);
    }
    if (!keys.empty()) {
      stored()[0]->write(Keys::ascending(keys), now.take(positions), Cells::MaybeUsed);
    }
  });
  rekeyed_ = changed.finish();
}

Chunk LeftKeys::values_of(Keys rows) const {
  std::array<KeyTable::Id, block_rows> ids; // NOLINT(*-member-init)
  reader_.find(keys_, rows, ids.data());
  return translate_(rows, {ids.data(), rows.size()});
}

} // namespace tickgraph
