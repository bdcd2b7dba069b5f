#pragma once

#include "tests/harness/steps.hpp"

/// Tables that show a partitioned table, each with its naive twin.
namespace tickgraph::harness {

struct Partitioning {
  Strings by;
  /// Each is a transform of its own, unless they go `together`.
  std::vector<Step> steps{};
  bool together = true;
  bool drop_keys = false;
};

Step merged(const Partitioning& partitioning);
Step keys_of(const Partitioning& partitioning);
/// The constituent of the key that is first when it is built. With no key by then, it stays empty.
Step first_constituent(const Partitioning& partitioning);

} // namespace tickgraph::harness
