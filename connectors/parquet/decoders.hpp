#pragma once

#include "connectors/parquet/file.hpp"
#include "storage/interner.hpp"

namespace tickgraph {

/// The strings that repeat in one column, for all its row groups and files. Threads: any.
class SharedStrings {
public:
  /// A row for each text, in a dictionary that lasts until it has grown large. `bytes` is what they
  /// would take in one of their own.
  Chunk intern(Type type, std::size_t count, std::size_t bytes,
               const std::function<std::string_view(std::size_t)>& text_at);

private:
  std::mutex mutex_;
  std::optional<Interner> interner_;
  std::size_t largest_page_ = 0;
};

/// Its errors name neither the file nor the column, and it does not check that the file is the
/// same.
std::unique_ptr<ColumnDecoder> open_decoder(const ColumnChunk& chunk, SharedStrings& strings);
/// For strings and bytes, whose dictionary pages become dictionaries.
std::unique_ptr<ColumnDecoder> open_text_decoder(const ColumnChunk& chunk, SharedStrings& strings);
/// For numbers and times whose Arrow values are stored as they are, and otherwise a null pointer.
std::unique_ptr<ColumnDecoder> open_number_decoder(const ColumnChunk& chunk);

} // namespace tickgraph
