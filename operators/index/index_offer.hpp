#pragma once

#include "operators/keys/key_table.hpp"
#include "storage/table_data.hpp"

#include <mutex>
#include <optional>

namespace tickgraph {

class KeyIndex;

/// Gives rows the ids of one `KeyTable` through an index, so that a key is looked up once, however
/// many rows have it.
class IndexedKeys {
public:
  using Id = KeyTable::Id;

  /// `places` are those of the table's key columns among the index's.
  IndexedKeys(std::shared_ptr<const KeyIndex> index, std::vector<std::size_t> places)
      : index_(std::move(index)), places_(std::move(places)) {}

  void find_or_add(KeyTable& keys, Keys rows, Id* ids);
  /// Returns false, having done nothing, if `keys` has grown since the first call. Threads: any.
  bool find(const KeyTable& keys, Keys rows, Id* ids);

private:
  /// Sets `translated` for these ids of the index, by `look_up(keys, count, ids)`.
  template <class LookUp>
  void translate(std::span<const Id> own, Array<Id>& translated, LookUp look_up) const;

  std::shared_ptr<const KeyIndex> index_;
  std::vector<std::size_t> places_;
  Array<Id> added_;
  std::once_flag finding_;
  Array<Id> found_;
  std::size_t keys_when_found_ = 0;
};

/// The indexes that an operation may use. Only its first load, between cycles, can be sure that
/// they are as current as its parents, so the offer ends with that.
class IndexOffer {
public:
  /// With `lends_keys` they serve `keys_of`, and otherwise `filter`.
  IndexOffer(std::vector<std::shared_ptr<const KeyIndex>> indexes, bool lends_keys)
      : indexes_(std::move(indexes)), lends_keys_(lends_keys) {}

  /// Through an index of `table` on exactly these columns, if there is one.
  static std::weak_ptr<IndexedKeys> keys_of(const TableData& table,
                                            std::span<const std::size_t> columns);

  /// Whether `filter` has an index for these columns, of any size.
  static bool covers(const TableData& table, std::span<const std::size_t> columns);
  /// Those of `candidates` that pass a test of these columns, if an index has them and fewer than
  /// `threshold` keys for each candidate. `test` gets a table with a row for each key, which has
  /// those columns in the same places, and returns the rows that pass.
  static std::optional<RowSet> filter(const TableData& table, std::span<const std::size_t> columns,
                                      const RowSet& candidates, double threshold,
                                      const std::function<RowSet(const TableData&)>& test);

private:
  [[nodiscard]] const KeyIndex* smallest_for_filter(const TableData& table,
                                                    std::span<const std::size_t> columns) const;

  std::vector<std::shared_ptr<const KeyIndex>> indexes_;
  bool lends_keys_;
  std::vector<std::shared_ptr<IndexedKeys>> lent_;
};

} // namespace tickgraph
