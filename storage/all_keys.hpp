#pragma once

#include "storage/row_set.hpp"

namespace tickgraph {

/// All the keys of a row set at once: a range where they are consecutive, and otherwise a list.
class AllKeys {
public:
  explicit AllKeys(const RowSet& rows)
      : list_(rows.is_contiguous() ? Array<RowKey>() : rows.keys()),
        range_(Keys::range(rows.empty() ? 0 : rows.first(), rows.size())) {}

  [[nodiscard]] Keys keys() const { return list_.empty() ? range_ : Keys::ascending(list_); }

private:
  Array<RowKey> list_;
  Keys range_;
};

} // namespace tickgraph
