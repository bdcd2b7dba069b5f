#pragma once

#include "tests/harness/frame.hpp"
#include "tests/harness/scripted_source.hpp"

#include <tickgraph/table.hpp>

#include <functional>

/// Runs operations on random changes, and compares them with naive recomputations:
///
///   const Query trades = input({"Sym", "Qty"});
///   check({trades | sort("Qty") | head(3), trades | agg_by({{"sum", "Qty"}}, "Sym")});
///
/// To add an operation, write a function that returns its `Step`, as in steps.cpp.
namespace tickgraph::harness {

struct QueryNode;
/// Queries that are built on the same one share its table.
using Query = std::shared_ptr<const QueryNode>;

/// An operation and its naive twin.
struct Step {
  std::string label;
  std::function<Table(const std::vector<Table>&)> build;
  /// Called with the inputs' rows, at first and after every cycle. Each table gets its own copy, so
  /// it may keep history. The result's `traits` are those that the table must claim.
  std::function<Frame(const std::vector<const Frame*>&)> recompute;
  /// The inputs after the first, such as the right side of a join.
  std::vector<Query> other_inputs{};
};

/// A step with one input.
Step unary(std::string label, std::function<Table(const Table&)> build,
           std::function<Frame(const Frame&)> recompute);

/// A source with these columns of values.hpp. Each seed gives it one of `kinds`; by default, any.
Query input(const Strings& columns, const std::vector<ScriptedKind>& kinds = {});
Query operator|(const Query& query, Step step);

struct Effort {
  /// About how large the inputs grow.
  std::size_t rows = 100;
  int cycles = 24;
  /// Twelve try each kind of input on both schedulers, and the general kind in each key layout.
  std::uint64_t seeds = 12;
};

/// Builds the queries on empty inputs, again in mid-run, on static copies, and with one of several
/// inputs static. Every table on the way is validated and recomputed after every cycle. Throws a
/// `Fault` at the first difference.
void run(const std::vector<Query>& queries, const Effort& effort, std::uint64_t seed);

/// `run` under each seed, as an assertion of the test case.
void check(const std::vector<Query>& queries, const Effort& effort = {});

} // namespace tickgraph::harness
