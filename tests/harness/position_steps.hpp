#pragma once

#include "tests/harness/steps.hpp"

/// Operations that go by the rows' positions, each with its naive twin.
namespace tickgraph::harness {

Step reverse();
Step flatten();
Step head_pct(double pct);
Step tail_pct(double pct);
Step slice_pct(double start, double end);

struct Neighbour {
  std::string name;
  std::string column;
  std::int64_t distance;
};

/// Adds a column for each, which may read those before it.
Step with_neighbours(const std::string& operation, const std::vector<Neighbour>& neighbours);
/// The rows whose integer in `column` is greater than that so many rows away.
Step where_rises_from(const std::string& column, std::int64_t distance);

} // namespace tickgraph::harness
