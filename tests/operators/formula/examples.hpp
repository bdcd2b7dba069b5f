#pragma once

#include "tests/operators/formula/sample.hpp"

#include <tickgraph/error.hpp>

#include <initializer_list>

namespace tickgraph::test {

struct Example {
  std::string formula;
  std::string expected;
};

using Examples = std::initializer_list<Example>;

// These run each example on the sample, and on many repeats of it with plain and with distinct
// dictionaries, so that it takes the vector loops and the paths that work by code.

/// Expects "type: a, b, c, d", or "type: a" if all four rows have one value.
void check_values(Examples examples);
/// Expects a 1 or a 0 for each row.
void check_filters(Examples examples);

/// Expects part of the message.
void check_errors(ErrorKind kind, Examples examples);
void check_filter_errors(ErrorKind kind, Examples examples);

} // namespace tickgraph::test
