#pragma once

#include "base/errors.hpp"
#include "connectors/arrow_bridge.hpp"
#include "connectors/parquet/file.hpp"

namespace tickgraph {

/// Runs `read`, which reads the file, and says where an error is. A change to the file comes before
/// both the result and any other error, since it may be the cause of either.
template <class Read>
auto reading(const ParquetFile& file, std::string_view column, std::size_t first_row,
             const Read& read) try {
  std::string place = fmt::format("column '{}'", column);
  std::optional<Error> failure;
  decltype(read()) result;
  try {
    result = read();
  } catch (const BadArrowValue& bad) {
    place += fmt::format(", row {}", first_row + bad.index + 1);
    failure.emplace(ErrorKind::BadInput, bad.what());
  } catch (...) {
    failure = current_error();
  }
  file.check_unchanged();
  if (failure) {
    throw with_context(place, *failure);
  }
  return result;
} catch (...) {
  throw error_in(file.path());
}

} // namespace tickgraph
