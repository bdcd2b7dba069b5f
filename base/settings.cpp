#include "base/elements.hpp"
#include "base/errors.hpp"

#include <tickgraph/settings.hpp>

#include <algorithm>
#include <charconv>
#include <variant>

namespace tickgraph {
namespace {

using OptionalCount = std::optional<std::int64_t>;

struct Declaration {
  std::string name;
  std::variant<bool*, std::int64_t*, OptionalCount*, double*> field;
  std::string description;
  double least = 0;
  double most = std::numeric_limits<double>::max();
};

void declare_sizes(std::vector<Declaration>& all, const std::string& prefix,
                   const std::string& suffix, PoolSizes& sizes, const std::string& description) {
  all.push_back({fmt::format("{}.default{}", prefix, suffix), &sizes.by_default, description});
  for (std::size_t index = 0; index < element_count; ++index) {
    all.push_back({fmt::format("{}.{}{}", prefix, elements[index].name, suffix),
                   &sizes.by_element[index],
                   fmt::format("The same for {} cells", elements[index].name)});
  }
}

void declare_pools(std::vector<Declaration>& all, const std::string& prefix,
                   const std::string& suffix, PoolSettings& pools, std::string_view blocks) {
  declare_sizes(all, prefix + ".recycler.capacity", suffix, pools.capacity,
                fmt::format("The {} that a pool keeps through quiet times", blocks));
  declare_sizes(all, prefix + ".recycler.maximumCapacity", suffix, pools.maximum_capacity,
                fmt::format("The most {} that a pool keeps; it also caps the capacity", blocks));
}

/// The one place that ties a setting's name to its field, range and meaning.
std::vector<Declaration> declare(Settings& s) {
  constexpr double year_in_millis = 365.0 * 24 * 3600 * 1000;
  std::vector<Declaration> all = {
      {"QueryTable.memoizeResults", &s.memoize_results,
       "Repeating an operation on a table gives the table that it gave before"},
      {"QueryTable.disableWherePushdownParquetRowGroupMetadata",
       &s.disable_where_pushdown_parquet_row_group_metadata,
       "Filters do not use the statistics of Parquet row groups"},
      {"QueryTable.disableWherePushdownDictionary", &s.disable_where_pushdown_dictionary,
       "Filters do not try the dictionaries of Parquet row groups"},
      {"QueryTable.disableWherePushdownSortedColumn", &s.disable_where_pushdown_sorted_column,
       "Filters do not search sorted columns"},
      {"QueryTable.disableWherePushdownMergedTables", &s.disable_where_pushdown_merged_tables,
       "Filters are not pushed into the tables of a merge"},
      {"QueryTable.dictionaryForWhereThreshold", &s.dictionary_for_where_threshold,
       "The most entries for each candidate row in a dictionary that a filter tries; 0 means "
       "never"},
      {"QueryTable.statelessFiltersByDefault", &s.stateless_filters_by_default,
       "If false, a filter that calls an impure function is serial"},
      {"QueryTable.forceParallelWhere", &s.force_parallel_where,
       "Filters use several threads however few the rows"},
      {"QueryTable.parallelWhereSegments", &s.parallel_where_segments,
       "The parts into which a filter cuts its rows; with -1, parallelWhereRowsPerSegment decides",
       -1},
      {"QueryTable.disableParallelWhere", &s.disable_parallel_where, "Filters run on one thread"},
      {"QueryTable.parallelWhereRowsPerSegment", &s.parallel_where_rows_per_segment,
       "The rows that one thread filters at a time", 1},
      {"QueryTable.enableParallelSelectAndUpdate", &s.enable_parallel_select_and_update,
       "select and update may use several threads"},
      {"QueryTable.minimumParallelSelectRows", &s.minimum_parallel_select_rows,
       "The fewest changed rows for which they do", 1},
      {"QueryTable.forceParallelSelectAndUpdate", &s.force_parallel_select_and_update,
       "select and update use several threads however few the rows"},
      {"QueryTable.statelessSelectByDefault", &s.stateless_select_by_default,
       "If false, a column that calls an impure function is serial, with implicit barriers"},
      {"QueryTable.serialSelectImplicitBarriers", &s.serial_select_implicit_barriers,
       "A serial column waits for the serial columns before it"},
      {"QueryTable.redirectUpdate", &s.redirect_update,
       "A ticking update whose row keys have gaps stores its columns densely, behind a map"},
      {"QueryTable.redirectSelect", &s.redirect_select, "The same for select"},
      {"QueryTable.maximumStaticSelectMemoryOverhead", &s.maximum_static_select_memory_overhead,
       "The most that a static select or update stores by key, as a multiple of dense storage; "
       "negative means no limit",
       std::numeric_limits<double>::lowest()},
      {"QueryTable.enableParallelSnapshot", &s.enable_parallel_snapshot,
       "Reading a snapshot's or an update's columns may use several threads"},
      {"QueryTable.minimumParallelSnapshotRows", &s.minimum_parallel_snapshot_rows,
       "The fewest rows for which it does", 1},
      {"QueryTable.useDataIndexForAggregation", &s.use_data_index_for_aggregation,
       "Aggregations use a data index on their keys, if there is one"},
      {"QueryTable.useDataIndexForJoins", &s.use_data_index_for_joins, "Joins do"},
      {"QueryTable.useDataIndexForWhere", &s.use_data_index_for_where, "Filters do"},
      {"QueryTable.disableWherePushdownDataIndex", &s.disable_where_pushdown_data_index,
       "where tests no data index in place of the rows"},
      {"QueryTable.dataIndexForWhereThreshold", &s.data_index_for_where_threshold,
       "A filter uses an index that has fewer keys than this share of its rows", 0},
      {"QueryTable.minimumUngroupBase", &s.minimum_ungroup_base,
       "ungroup starts with room for two to this power of elements in each row", 0, 62},
      {"SoftRecycler.windowMillis", &s.window_millis,
       "The shortest window after which pools shrink", 1, year_in_millis},
      {"SoftRecycler.maximumWindowMillis", &s.maximum_window_millis, "The longest window", 1,
       year_in_millis},
      {"SoftRecycler.windowMargin", &s.window_margin,
       "A window lasts this many of the slowest graph's cycles", 1},
      {"SoftRecycler.shrinkFraction", &s.shrink_fraction,
       "The share that a pool discards of the blocks that a window never lent", 0, 1},
  };
  declare_pools(all, "array", "", s.array_pools, "blocks for dense columns' previous values");
  declare_pools(all, "sparsearray", "", s.sparse_pools,
                "blocks for sparse columns' previous values");
  for (std::size_t level = 0; level < sparse_levels; ++level) {
    declare_pools(all, "sparsearray", fmt::format(".{}", level), s.sparse_level_pools[level],
                  fmt::format("nodes for level {} of sparse columns' directories", level));
  }
  return all;
}

template <class T> bool parse_number(std::string_view text, T& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

/// Each returns what it expected if the text is not that.
struct Parse {
  std::string_view text;

  const char* operator()(bool* field) const {
    *field = text == "true";
    return *field || text == "false" ? nullptr : "true or false";
  }
  const char* operator()(double* field) const {
    return parse_number(text, *field) ? nullptr : "a number";
  }
  const char* operator()(std::int64_t* field) const {
    *field = PoolSizes::unlimited;
    return text == "unlimited" || parse_number(text, *field) ? nullptr : "a whole number";
  }
  const char* operator()(OptionalCount* field) const {
    field->reset();
    return text == "default" ? nullptr : (*this)(&field->emplace());
  }
};

struct Print {
  std::string operator()(const bool* field) const { return fmt::format("{}", *field); }
  std::string operator()(const double* field) const { return fmt::format("{}", *field); }
  std::string operator()(const std::int64_t* field) const {
    return *field == PoolSizes::unlimited ? "unlimited" : std::to_string(*field);
  }
  std::string operator()(const OptionalCount* field) const {
    return *field ? (*this)(&**field) : "default";
  }
};

void check_range(const Declaration& setting) {
  const double number = std::visit(
      [&]<class T>(const T* field) {
        if constexpr (std::is_same_v<T, OptionalCount>) {
          return static_cast<double>(field->value_or(0));
        } else {
          return static_cast<double>(*field);
        }
      },
      setting.field);
  if (number >= setting.least && number <= setting.most) {
    return;
  }
  const bool too_large = number > setting.most;
  fail(ErrorKind::InvalidArgument, "setting {} is {} but must be at {} {}", setting.name,
       std::visit(Print{}, setting.field), too_large ? "most" : "least",
       too_large ? setting.most : setting.least);
}

} // namespace

void Settings::set(std::string_view name, std::string_view value) {
  Settings changed = *this;
  const std::vector<Declaration> all = declare(changed);
  const Declaration& setting = find_by_name(all, name, "setting");
  if (const char* expected = std::visit(Parse{value}, setting.field)) {
    fail(ErrorKind::InvalidArgument, "setting {} takes {}, not '{}'", name, expected, value);
  }
  check_range(setting);
  *this = changed;
}

void Settings::validate() const {
  Settings copy = *this;
  std::ranges::for_each(declare(copy), check_range);
  if (window_millis > maximum_window_millis) {
    fail(ErrorKind::InvalidArgument,
         "setting SoftRecycler.windowMillis is {}, above SoftRecycler.maximumWindowMillis of {}",
         window_millis, maximum_window_millis);
  }
}

std::vector<Settings::Entry> Settings::list() const {
  Settings copy = *this;
  std::vector<Entry> entries;
  for (const Declaration& setting : declare(copy)) {
    entries.push_back({setting.name, std::visit(Print{}, setting.field), setting.description});
  }
  return entries;
}

} // namespace tickgraph
