#pragma once

#include "tests/harness/steps.hpp"

/// The exact-match joins and filters, each with its naive twin.
namespace tickgraph::harness {

/// The queries must never give a left row several matches, or none, where `type` forbids it.
Step natural_join(const Query& right, const Strings& on, const Strings& joins = {},
                  NaturalJoinType type = NaturalJoinType::ErrorOnDuplicate);
Step join(const Query& right, const Strings& on, const Strings& joins = {},
          std::int64_t reserve_bits = 10);
Step left_outer_join(const Query& right, const Strings& on, const Strings& joins = {},
                     std::int64_t reserve_bits = 10);
Step full_outer_join(const Query& right, const Strings& on, const Strings& joins = {});
Step where_in(const Query& filter, const Strings& cols);
Step where_not_in(const Query& filter, const Strings& cols);

} // namespace tickgraph::harness
