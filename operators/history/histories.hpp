#pragma once

#include "operators/operations.hpp"

// Tables that remember rows, or forget them, on other terms than their parent.

namespace tickgraph {

using StoredColumns = std::span<const std::shared_ptr<ArrayColumn>>;

/// Copies `rows` of each column of `from` to unused keys of its twin in `to`, from `first` on.
void store_rows(const TableData& from, const RowSet& rows, StoredColumns to, RowKey first,
                Executor& executor);

/// Copies of the first `count` rows that the parent adds, starting with those that it has.
OperatorPtr keep_first_rows(const Request& request, std::size_t count);
/// Copies of the latest `count` rows that it has added. With `initialize`, those it has count too.
OperatorPtr keep_latest_rows(const Request& request, std::size_t count, bool initialize);

OperatorPtr make_keep_last(const Request& request);
OperatorPtr make_snapshot_when(const Request& request);

} // namespace tickgraph
