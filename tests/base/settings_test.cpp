#include <tickgraph/settings.hpp>

#include <doctest/doctest.h>

namespace tickgraph {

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
