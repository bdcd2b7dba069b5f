#include "base/errors.hpp"
#include "operators/index/key_index.hpp"
#include "runtime/engine.hpp"

namespace tickgraph {
namespace {

void check_key_count(std::size_t given, std::size_t wanted) {
  if (given != wanted) {
    fail(ErrorKind::InvalidArgument, "the index has {} key columns, but the lookup gives {}",
         wanted, given);
  }
}

Version version_of(bool use_prev) { return use_prev ? Version::Previous : Version::Current; }

void check_ticks_on(const Table& table) {
  if (table.is_ticking()) {
    table.handle()->node->check_usable();
  }
}

} // namespace

Strings DataIndex::key_columns() const {
  std::vector<std::string> names = table_.schema().names();
  names.pop_back();
  return names;
}

RowKey DataIndex::lookup(const Row& key, bool use_prev) const {
  check_key_count(key.size(), places_.size());
  std::vector<Chunk> chunks(key.size());
  for (std::size_t index = 0; index < key.size(); ++index) {
    const Field& field = table_.schema()[index];
    try {
      chunks[places_[index]] = Chunk::of(field.type, {&key[index], 1});
    } catch (const Error& error) {
      throw with_context(fmt::format("key column '{}'", field.name), error);
    }
  }
  check_ticks_on(whole_);
  RowKey row = null_row_key;
  index_->look_up(chunks, 1, &row, version_of(use_prev));
  return row;
}

void DataIndex::lookup(std::span<const Chunk> key_chunks, std::vector<RowKey>& row_keys,
                       bool use_prev) const {
  check_key_count(key_chunks.size(), places_.size());
  if (key_chunks.empty()) {
    fail(ErrorKind::InvalidArgument,
         "an index with no key columns takes no chunks; look up the empty key");
  }
  const std::size_t count = key_chunks[0].size();
  for (std::size_t index = 0; index < key_chunks.size(); ++index) {
    const Field& field = table_.schema()[index];
    const Chunk& chunk = key_chunks[index];
    if (chunk.type() != field.type) {
      fail(ErrorKind::TypeMismatch, "key column '{}' is {}, but its chunk is {}", field.name,
           field.type.name(), chunk.type().name());
    }
    if (chunk.size() != count) {
      fail(ErrorKind::InvalidArgument,
           "the chunk for key column '{}' has {} rows, but the first has {}", field.name,
           chunk.size(), count);
    }
  }
  check_ticks_on(whole_);
  row_keys.resize(count);
  std::vector<Chunk> parts(key_chunks.size());
  for (std::size_t first = 0; first < count; first += block_rows) {
    const std::size_t size = std::min(block_rows, count - first);
    for (std::size_t index = 0; index < parts.size(); ++index) {
      parts[places_[index]] = key_chunks[index].slice(first, size);
    }
    index_->look_up(parts, size, row_keys.data() + first, version_of(use_prev));
  }
}

std::optional<std::int64_t> DataIndex::last_state_change_step() const {
  return whole_.is_ticking() ? std::optional(index_->last_change_step()) : std::nullopt;
}

LogicalClock DataIndex::clock() const {
  if (!whole_.is_ticking()) {
    return {};
  }
  const Graph::Status status = whole_.handle()->node->graph->status();
  return {status.step, status.is_updating};
}

void DataIndex::await_step(std::int64_t step) const {
  const LogicalClock now = clock();
  if (whole_.is_ticking() && step > now.step) {
    fail(ErrorKind::InvalidArgument, "step {} has not begun; the graph is at step {}", step,
         now.step);
  }
  if (now.is_updating && step == now.step) {
    whole_.handle()->inspect("await_step", [](const TableData&, auto) {});
  }
}

std::int64_t DataIndex::uses() const { return index_->uses; }

DataIndex data_index(const Table& table, const Strings& key_cols, bool create_if_absent) {
  // The new index's own handle holds it until the result does.
  for (std::optional<Table> created;; created = table.apply({"data_index", key_cols})) {
    if (std::optional<DataIndex> index = table.handle()->engine->indexes().find(table, key_cols)) {
      return std::move(*index);
    }
    if (!create_if_absent) {
      fail(ErrorKind::UnknownName, "{} has no data index on those columns",
           table.handle()->node->label());
    }
  }
}

bool has_data_index(const Table& table, const Strings& key_cols) {
  return table.handle()->engine->indexes().has(table, key_cols);
}

} // namespace tickgraph
