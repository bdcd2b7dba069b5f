#pragma once

#include "connectors/parquet/file.hpp"
#include "connectors/parquet/shared_strings.hpp"

namespace tickgraph {

/// Reads the chunk as `field`, which must outlive it. `first_row` is the chunk's in its file.
std::unique_ptr<ColumnDecoder> open_decoder(const ColumnChunk& chunk, const Field& field,
                                            std::size_t first_row, SharedStrings& strings);
std::unique_ptr<ColumnDecoder> constant_decoder(const Value& value, SharedStrings& strings);

// The errors of these name neither the file nor the column, and they do not check that the file is
// the same.

/// For any type.
std::unique_ptr<ColumnDecoder> open_array_decoder(const ColumnChunk& chunk);
/// For strings and bytes, whose dictionary pages become dictionaries.
std::unique_ptr<ColumnDecoder> open_text_decoder(const ColumnChunk& chunk, SharedStrings& strings);
/// For numbers and times whose Arrow values are stored as they are, and otherwise a null pointer.
std::unique_ptr<ColumnDecoder> open_number_decoder(const ColumnChunk& chunk);

} // namespace tickgraph
