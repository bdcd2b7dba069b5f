#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickgraph {

/// The kinds of cell that have recyclers of their own. Strings, bytes and vectors are `Object`.
enum class Element : std::uint8_t { Boolean, Byte, Char, Short, Int, Long, Float, Double, Object };
inline constexpr std::size_t element_count = 9;
/// The levels of a sparse column's directory.
inline constexpr std::size_t sparse_levels = 3;

/// A number of blocks for the recycler of each element type.
struct PoolSizes {
  static constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

  std::int64_t by_default;
  std::array<std::optional<std::int64_t>, element_count> by_element{};

  [[nodiscard]] std::int64_t of(Element element) const {
    return by_element[static_cast<std::size_t>(element)].value_or(by_default);
  }
};

struct PoolSettings {
  PoolSizes capacity{1024};
  PoolSizes maximum_capacity{PoolSizes::unlimited};
};

/// How a runtime is tuned. No setting changes the rows of a result.
struct Settings {
  bool memoize_results = true;

  bool redirect_update = false;
  bool redirect_select = false;
  double maximum_static_select_memory_overhead = 1.1;

  bool use_data_index_for_where = true;
  bool use_data_index_for_aggregation = true;
  bool use_data_index_for_joins = true;

  bool disable_where_pushdown_data_index = false;
  bool disable_where_pushdown_parquet_row_group_metadata = false;
  bool disable_where_pushdown_dictionary = false;
  bool disable_where_pushdown_sorted_column = false;
  bool disable_where_pushdown_merged_tables = false;
  double data_index_for_where_threshold = 0.0625;
  double dictionary_for_where_threshold = 0.25;

  bool stateless_filters_by_default = true;
  bool stateless_select_by_default = true;
  bool serial_select_implicit_barriers = false;

  bool disable_parallel_where = false;
  bool force_parallel_where = false;
  std::int64_t parallel_where_rows_per_segment = 1 << 16;
  std::int64_t parallel_where_segments = -1;
  bool enable_parallel_select_and_update = true;
  bool force_parallel_select_and_update = false;
  std::int64_t minimum_parallel_select_rows = 1 << 16;
  bool enable_parallel_snapshot = true;
  std::int64_t minimum_parallel_snapshot_rows = 1 << 16;

  std::int64_t minimum_ungroup_base = 10;

  PoolSettings array_pools{};
  PoolSettings sparse_pools{};
  std::array<PoolSettings, sparse_levels> sparse_level_pools{};
  std::int64_t window_millis = 1000;
  std::int64_t maximum_window_millis = 60000;
  double window_margin = 1.5;
  double shrink_fraction = 0.1;

  /// Sets one by its name, as in `set("QueryTable.disableParallelWhere", "true")`.
  /// Throws for an unknown name, offering the nearest, and for a value out of range.
  void set(std::string_view name, std::string_view value);
  /// Throws if a field is out of range. A runtime checks this when it starts.
  void validate() const;

  struct Entry {
    std::string name;
    std::string value;
    std::string description;
  };
  /// Every setting with its present value.
  [[nodiscard]] std::vector<Entry> list() const;
};

} // namespace tickgraph
