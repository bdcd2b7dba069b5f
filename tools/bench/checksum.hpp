#pragma once

#include <tickgraph/batch.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace tickgraph::bench {

/// As checksum.py defines it.
struct Checksum {
  std::int64_t content = 0;
  std::int64_t order = 0;
  std::vector<double> sums;
};

Checksum checksum(const Batch& result, const std::vector<std::string>& ordered,
                  const std::vector<std::string>& inexact);

} // namespace tickgraph::bench
