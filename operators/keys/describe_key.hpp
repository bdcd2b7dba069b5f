#pragma once

#include "storage/table_data.hpp"

namespace tickgraph {

/// One row's key, for an error: `Sym = "A", Day = 3`.
std::string describe_key(const TableData& table, std::span<const std::size_t> columns, RowKey row);

} // namespace tickgraph
