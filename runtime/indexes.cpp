#include "runtime/indexes.hpp"

#include "base/errors.hpp"
#include "operators/index/index_offer.hpp"
#include "operators/index/index_table.hpp"
#include "runtime/engine.hpp"

#include <algorithm>

namespace tickgraph {

OperatorPtr Indexes::make(const OperationKind& kind, const Request& request) {
  std::vector<std::shared_ptr<const KeyIndex>> offered;
  if (kind.index_setting != nullptr && request.environment->settings.*kind.index_setting) {
    for (const TablePtr& parent : request.parents) {
      std::ranges::transform(live(*parent), std::back_inserter(offered), &Live::index);
    }
  }
  if (offered.empty()) {
    return kind.make(request);
  }
  const auto offer = std::make_shared<IndexOffer>(
      std::move(offered), kind.index_setting != &Settings::use_data_index_for_where);
  std::vector<TablePtr> parents(request.parents.size());
  std::ranges::transform(request.parents, parents.begin(), [&](const TablePtr& parent) {
    auto indexed = std::make_shared<TableData>(*parent);
    indexed->indexes = offer;
    return indexed;
  });
  OperatorPtr made = kind.make({parents, request.arguments, request.params, request.environment,
                                request.random_seed, request.parent_labels});
  made->hold_until_loaded(offer);
  return made;
}

void Indexes::add(const Handle& table) {
  std::shared_ptr<const KeyIndex> index;
  table.inspect("data_index", [&](const TableData& data, auto) { index = index_behind(data); });
  const std::scoped_lock lock(mutex_);
  purger_.before_insert(entries_, [](const auto& entry) { return entry.second.index.expired(); });
  const TrackedRows* rows = index->source().tracked.get();
  const auto [first, last] = entries_.equal_range(rows);
  if (std::none_of(first, last,
                   [&](const auto& entry) { return entry.second.index.lock() == index; })) {
    entries_.emplace(rows, Entry{index, table.node, table.static_table});
  }
}

std::vector<Indexes::Live> Indexes::live(const TableData& table) {
  const std::scoped_lock lock(mutex_);
  std::vector<Live> found;
  for (auto [entry, last] = entries_.equal_range(table.tracked.get()); entry != last; ++entry) {
    Live live{entry->second.index.lock(), entry->second.node.lock(),
              entry->second.static_table.lock()};
    if (live.index && live.node &&
        (live.static_table || (live.node->graph && live.node->is_usable()))) {
      found.push_back(std::move(live));
    }
  }
  return found;
}

std::optional<Indexes::Live> Indexes::match(const Table& table, const Strings& key_cols) {
  const std::vector<std::size_t> columns = table.schema().indexes_of(key_cols);
  static_cast<void>(Schema(table.schema().fields_at(columns))); // Refuses a repeated name.
  std::optional<Live> found;
  table.handle()->inspect("data_index", [&](const TableData& data, auto) {
    for (Live& candidate : live(data)) {
      auto places = candidate.index->places_of(data, columns);
      if (!found && places && columns.size() == candidate.index->key_column_count()) {
        candidate.places = std::move(*places);
        found = std::move(candidate);
      }
    }
  });
  return found;
}

bool Indexes::has(const Table& table, const Strings& key_cols) {
  return match(table, key_cols).has_value();
}

std::optional<DataIndex> Indexes::find(const Table& table, const Strings& key_cols) {
  std::optional<Live> found = match(table, key_cols);
  if (!found) {
    return std::nullopt;
  }
  // This handle holds no count; the table made from it does.
  const auto handle = std::make_shared<Handle>();
  handle->engine = table.handle()->engine;
  handle->node = found->node;
  handle->static_table = found->static_table;
  const Table whole(handle);
  Strings columns;
  for (std::size_t index = 0; index < key_cols.size(); ++index) {
    columns.push_back(key_cols[index] + " = " + whole.schema()[found->places[index]].name);
  }
  try {
    return DataIndex(whole, whole.move_columns_up(columns), found->index, found->places);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Liveness) {
      throw;
    }
    return std::nullopt; // Its last holder let go meanwhile.
  }
}

} // namespace tickgraph
