#include "checksum.hpp"

#include <boost/crc.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

namespace tickgraph::bench {
namespace {

using Words = std::vector<std::uint64_t>;

/// Read as a double it is -0.0, so a null adds nothing to a sum.
constexpr std::uint64_t null_cell = std::uint64_t{1} << 63;

std::uint64_t cell(const Chunk& chunk, std::size_t row) {
  if (chunk.is_null(row)) {
    return null_cell;
  }
  if (chunk.type().is_coded()) {
    const std::string_view text = chunk.text(row);
    boost::crc_32_type crc;
    crc.process_bytes(text.data(), text.size());
    return crc.checksum();
  }
  const Value value = chunk.value(row);
  return chunk.type().is_floating() ? std::bit_cast<std::uint64_t>(value.as_double())
                                    : static_cast<std::uint64_t>(value.as_long());
}

template <class Visit> void for_each_cell(const Column& column, Visit visit) {
  std::size_t position = 0;
  for (const Chunk& chunk : column.chunks()) {
    for (std::size_t row = 0; row < chunk.size(); ++row) {
      visit(position++, cell(chunk, row));
    }
  }
}

/// Mixes the columns into each row's hash, and returns the sum of the hashes.
std::int64_t mix(const Batch& result, const std::vector<std::string>& columns, Words& hashes) {
  for (const std::string& name : columns) {
    for_each_cell(result.column(name), [&](std::size_t row, std::uint64_t bits) {
      const std::uint64_t product = (hashes[row] + bits) * 0x9E3779B97F4A7C15;
      hashes[row] = product ^ (product >> 32);
    });
  }
  return static_cast<std::int64_t>(std::reduce(hashes.begin(), hashes.end()));
}

} // namespace

Checksum checksum(const Batch& result, const std::vector<std::string>& ordered,
                  const std::vector<std::string>& inexact) {
  std::vector<std::string> exact = result.schema().names();
  std::erase_if(exact, [&](const auto& name) { return std::ranges::count(inexact, name) > 0; });
  std::ranges::sort(exact);

  Checksum parts;
  Words hashes(result.size());
  parts.content = mix(result, exact, hashes);
  for (const std::string& name : inexact) {
    double& sum = parts.sums.emplace_back();
    for_each_cell(result.column(name), [&](std::size_t row, std::uint64_t bits) {
      sum += std::bit_cast<double>(bits) * static_cast<double>(1 + (hashes[row] >> 56));
    });
  }
  std::iota(hashes.begin(), hashes.end(), std::uint64_t{0});
  parts.order = mix(result, ordered, hashes);
  return parts;
}

} // namespace tickgraph::bench
