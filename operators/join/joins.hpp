#pragma once

#include "operators/join/join_columns.hpp"
#include "operators/operations.hpp"
#include "operators/row_key_bits.hpp"

namespace tickgraph {

/// What every exact-match join is made from. Its parents are `left` and `right`, in that order.
struct JoinInputs {
  JoinInputs(const Request& request, std::string_view right_argument);

  EnvironmentPtr environment;
  TablePtr left;
  TablePtr right;
  JoinKeys keys;
  JoinColumns columns;
};

/// Which of several right rows a natural join takes, in the order of `NaturalJoinType`.
enum class Match : std::uint8_t { AtMostOne, First, Last, ExactlyOne };

OperatorPtr make_natural_join(const JoinInputs& inputs, Match match);

struct PairOptions {
  /// Whether a left row with no match gives a row.
  bool is_outer;
  int reserve_bits;
};

/// A row for each matching pair, under consecutive keys. It needs inputs whose pairs, once made,
/// never change: see `can_append_pairs`.
OperatorPtr make_appending_join(const JoinInputs& inputs, bool is_outer);
bool can_append_pairs(const JoinInputs& inputs);
/// The same rows for any inputs, under keys made of the left row's key and the match's index.
OperatorPtr make_cross_join(const JoinInputs& inputs, PairOptions options);
/// The rows of `left_outer`, and then the right rows that have no match.
OperatorPtr make_full_outer_join(const JoinInputs& inputs, OperatorPtr left_outer);

/// The key bits that pairs may use, which leaves one for `make_full_outer_join`.
inline constexpr int pair_key_bits = row_key_bits - 1;

/// Throws if half of the machine's memory could not list so many pairs.
void check_pairs_fit(const JoinInputs& inputs, double pairs);

} // namespace tickgraph
