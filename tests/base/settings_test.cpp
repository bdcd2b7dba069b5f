#include <tickgraph/settings.hpp>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <fstream>
#include <map>

namespace tickgraph {

TEST_CASE("the manual ends with the settings as they are declared") {
  std::string rows;
  for (const Settings::Entry& entry : Settings().list()) {
    if (entry.value != "default") {
      rows += fmt::format("| `{}` | {} | {} |\n", entry.name, entry.value, entry.description);
    }
  }
  std::string page;
  std::getline(std::ifstream("docs/settings.md"), page, '\0');
  const std::string_view rule = "|---|--:|---|\n";
  CHECK(page.substr(page.find(rule) + rule.size()) == rows);
}

TEST_CASE("settings are set by name, and every listed value reads back") {
  Settings settings;
  settings.set("SoftRecycler.shrinkFraction", "0.25");
  settings.set("sparsearray.recycler.maximumCapacity.long.1", "7");
  CHECK(settings.shrink_fraction == 0.25);
  CHECK(settings.sparse_level_pools[1].maximum_capacity.of(Element::Long) == 7);
  CHECK(settings.sparse_level_pools[1].maximum_capacity.of(Element::Int) == PoolSizes::unlimited);

  Settings copy;
  for (const Settings::Entry& entry : settings.list()) {
    copy.set(entry.name, entry.value);
  }
  CHECK(copy.shrink_fraction == 0.25);
  CHECK(copy.sparse_level_pools[1].maximum_capacity.of(Element::Long) == 7);
}

TEST_CASE("each documented name sets its own field") {
  using S = Settings;
  const auto check = [&]<class T>(const std::string& prefix, const char* text, T value,
                                  const std::map<std::string, T S::*>& fields) {
    for (const auto& [name, field] : fields) {
      CAPTURE(name);
      Settings settings;
      settings.*field = T{};
      CHECK_NOTHROW(settings.set(prefix + name, text));
      CHECK(settings.*field == value);
    }
  };
  check("QueryTable.", "true", true,
        {{"memoizeResults", &S::memoize_results},
         {"redirectUpdate", &S::redirect_update},
         {"redirectSelect", &S::redirect_select},
         {"useDataIndexForWhere", &S::use_data_index_for_where},
         {"useDataIndexForAggregation", &S::use_data_index_for_aggregation},
         {"useDataIndexForJoins", &S::use_data_index_for_joins},
         {"disableWherePushdownDataIndex", &S::disable_where_pushdown_data_index},
         {"disableWherePushdownParquetRowGroupMetadata",
          &S::disable_where_pushdown_parquet_row_group_metadata},
         {"disableWherePushdownDictionary", &S::disable_where_pushdown_dictionary},
         {"disableWherePushdownSortedColumn", &S::disable_where_pushdown_sorted_column},
         {"disableWherePushdownMergedTables", &S::disable_where_pushdown_merged_tables},
         {"disableParallelWhere", &S::disable_parallel_where},
         {"forceParallelWhere", &S::force_parallel_where},
         {"enableParallelSelectAndUpdate", &S::enable_parallel_select_and_update},
         {"forceParallelSelectAndUpdate", &S::force_parallel_select_and_update},
         {"enableParallelSnapshot", &S::enable_parallel_snapshot},
         {"statelessFiltersByDefault", &S::stateless_filters_by_default},
         {"statelessSelectByDefault", &S::stateless_select_by_default},
         {"serialSelectImplicitBarriers", &S::serial_select_implicit_barriers}});
  check("QueryTable.", "7", std::int64_t{7},
        {{"parallelWhereRowsPerSegment", &S::parallel_where_rows_per_segment},
         {"parallelWhereSegments", &S::parallel_where_segments},
         {"minimumParallelSelectRows", &S::minimum_parallel_select_rows},
         {"minimumParallelSnapshotRows", &S::minimum_parallel_snapshot_rows},
         {"minimumUngroupBase", &S::minimum_ungroup_base}});
  check("QueryTable.", "0.5", 0.5,
        {{"maximumStaticSelectMemoryOverhead", &S::maximum_static_select_memory_overhead},
         {"dataIndexForWhereThreshold", &S::data_index_for_where_threshold},
         {"dictionaryForWhereThreshold", &S::dictionary_for_where_threshold}});
  check("SoftRecycler.", "7", std::int64_t{7},
        {{"windowMillis", &S::window_millis}, {"maximumWindowMillis", &S::maximum_window_millis}});
  check("SoftRecycler.", "1", 1.0,
        {{"windowMargin", &S::window_margin}, {"shrinkFraction", &S::shrink_fraction}});

  Settings pools;
  pools.set("array.recycler.capacity.default", "1");
  pools.set("array.recycler.maximumCapacity.default", "2");
  pools.set("sparsearray.recycler.capacity.default", "3");
  pools.set("sparsearray.recycler.capacity.default.2", "4");
  CHECK(pools.array_pools.capacity.by_default == 1);
  CHECK(pools.array_pools.maximum_capacity.by_default == 2);
  CHECK(pools.sparse_pools.capacity.by_default == 3);
  CHECK(pools.sparse_level_pools[2].capacity.by_default == 4);
}

TEST_CASE("a bad setting is refused and changes nothing") {
  Settings settings;
  CHECK_THROWS_WITH(
      settings.set("QueryTable.memoiseResults", "true"),
      "unknown setting 'QueryTable.memoiseResults'; did you mean 'QueryTable.memoizeResults'?");
  CHECK_THROWS_WITH(settings.set("QueryTable.memoizeResults", "yes"),
                    "setting QueryTable.memoizeResults takes true or false, not 'yes'");
  CHECK_THROWS_WITH(settings.set("SoftRecycler.shrinkFraction", "1.5"),
                    "setting SoftRecycler.shrinkFraction is 1.5 but must be at most 1");
  CHECK_THROWS(settings.set("SoftRecycler.shrinkFraction", "nan"));
  CHECK_THROWS(settings.set("array.recycler.capacity.int", "-1"));
  CHECK(settings.memoize_results);
  CHECK(settings.shrink_fraction == 0.1);
  settings.window_millis = 70'000;
  CHECK_THROWS(settings.validate());
}

} // namespace tickgraph
