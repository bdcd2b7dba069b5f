#pragma once

// What a footer and a dictionary page say of a column chunk's values.

#include "connectors/parquet/file.hpp"

namespace tickgraph {

/// The Arrow type whose cells are the column's values as they are stored, if there is one.
std::shared_ptr<arrow::DataType> stored_type(const ColumnChunk& chunk);

// As in `RegionSource`.
std::size_t decoded_bytes_of(const ColumnChunk& chunk);
bool is_summarized(const ColumnChunk& chunk);
std::optional<ValueBounds> bounds_of(const ColumnChunk& chunk);
bool is_declared_sorted(const ColumnChunk& chunk);
bool is_dictionary_coded(const ColumnChunk& chunk);
std::optional<Chunk> dictionary_of(const ColumnChunk& chunk, std::size_t most_entries);

} // namespace tickgraph
