#pragma once

#include <tickgraph/print.hpp>
#include <tickgraph/table.hpp>

#include <limits>

namespace tickgraph {

/// The nodes whose children a snapshot shows. By default none, which leaves just the roots.
struct Expansion {
  static Expansion all() { return {std::numeric_limits<std::size_t>::max()}; }

  /// All nodes down to this depth are shown. Roots have depth 0.
  std::size_t depth = 0;
  /// These are expanded too, and so are their ancestors. In a tree each is an id, and in a rollup
  /// the values of the first keys, so `{}` is the total. One that is absent is ignored.
  std::vector<Row> nodes{};
};

/// The visible nodes of a hierarchy as of one step. It never changes and any thread may read it.
struct HierarchicalSnapshot {
  static constexpr const char* depth_column = "__DEPTH__";
  /// Null for a node with no children.
  static constexpr const char* expanded_column = "__EXPANDED__";

  /// Each node before its children: the two columns above, and then the hierarchy's.
  Batch rows;
  /// A tree's id, or a rollup's keys.
  std::vector<std::string> key_columns;
  bool is_rollup = false;
  /// The number of cycles that its graph had run; 0 if it is static.
  std::int64_t step = 0;
};

/// A tree or a rollup, as `Table::tree` and `Table::rollup` give them. A cycle costs by the rows
/// that it changes. Copies are cheap. Scopes and handles hold it as they do a table.
/// Threads: as for `Table`.
class HierarchicalTable {
public:
  explicit HierarchicalTable(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {}
  operator Referent() const;

  /// The columns of its nodes.
  [[nodiscard]] const Schema& schema() const;
  [[nodiscard]] bool is_ticking() const;

  /// Labels it in errors, statistics and traces, and returns it.
  HierarchicalTable named(const std::string& name) const; // NOLINT(modernize-use-nodiscard)
  [[nodiscard]] std::string name() const;

  /// All levels as of the last finished cycle. If it has failed, throws the cause.
  /// Cost: by the nodes shown, and the blocks of its tables.
  [[nodiscard]] HierarchicalSnapshot snapshot(const Expansion& expansion = Expansion::all()) const;

  [[nodiscard]] const std::shared_ptr<Handle>& handle() const { return handle_; }

private:
  std::shared_ptr<Handle> handle_;
};

/// `Table::rollup`, with `params` for the aggregations that have formulas or filters.
HierarchicalTable rollup(const Table& table, const std::vector<Aggregation>& aggs,
                         const Strings& by, bool include_constituents, const Params& params);

/// An indented outline beside the other columns. "-" marks an expanded node, "+" a collapsed one
/// and "." a leaf.
[[nodiscard]] std::string to_string(const HierarchicalSnapshot& snapshot,
                                    const PrintOptions& options = {});
std::ostream& operator<<(std::ostream& stream, const HierarchicalSnapshot& snapshot);

} // namespace tickgraph

template <> struct fmt::formatter<tickgraph::HierarchicalSnapshot> {
  static constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
  static auto format(const tickgraph::HierarchicalSnapshot& printed, fmt::format_context& context) {
    return fmt::format_to(context.out(), "{}", tickgraph::to_string(printed));
  }
};
