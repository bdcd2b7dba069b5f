#pragma once

#include "tests/harness/steps.hpp"

/// Joins, filters by another table, and data indexes, each with its naive twin.
namespace tickgraph::harness {

/// The queries must never give a left row several matches, or none, where `type` forbids it.
Step natural_join(const Query& right, const Strings& on, const Strings& joins = {},
                  NaturalJoinType type = NaturalJoinType::ErrorOnDuplicate);
Step exact_join(const Query& right, const Strings& on, const Strings& joins = {});
Step join(const Query& right, const Strings& on, const Strings& joins = {},
          std::int64_t reserve_bits = 10);
Step left_outer_join(const Query& right, const Strings& on, const Strings& joins = {},
                     std::int64_t reserve_bits = 10);
Step full_outer_join(const Query& right, const Strings& on, const Strings& joins = {});
Step where_in(const Query& filter, const Strings& cols);
Step where_not_in(const Query& filter, const Strings& cols);
/// Adds the right table's `column` as `name`, matching on `keys` and then on the stamp.
Step as_of(const Query& right, const Strings& keys, const std::string& stamp,
           const std::string& comparison, const std::string& column,
           const std::string& name = "Found");
/// The index's table, in the order of its keys.
Step index_table(const Strings& keys);

} // namespace tickgraph::harness
