#include "operators/keys/rows_by_key.hpp"
#include "tests/harness/frame.hpp"
#include "tests/harness/seeds.hpp"

#include <doctest/doctest.h>

#include <map>
#include <set>
#include <thread>

namespace tickgraph::harness {
namespace {

using Ids = std::vector<KeyTable::Id>;
constexpr KeyTable::Id none = KeyTable::no_id;

/// Rows with these codes in `dictionary`.
Chunk coded(const DictionaryPtr& dictionary, const std::vector<std::uint32_t>& codes) {
  Chunk chunk(Type::String, codes.size(), dictionary);
  std::ranges::copy(codes, chunk.mutable_cells<std::uint32_t>().begin());
  return chunk;
}

Ids found(const KeyTable& table, const Chunk& keys) {
  Ids ids(keys.size());
  table.find({&keys, 1}, keys.size(), ids.data());
  return ids;
}

void add(KeyTable& table, const std::vector<Value>& values) {
  const Chunk keys = Chunk::of(Type::String, values);
  Ids ids(values.size());
  table.find_or_add({&keys, 1}, ids.size(), ids.data());
}

/// Edits a set of rows and its list alike: removes some, moves a stretch and adds some.
void edit_randomly(Random& random, std::set<RowKey>& expected, KeyRows& rows) {
  std::vector<RowKey> removed;
  std::vector<RowKey> from;
  std::vector<RowKey> to;
  const std::size_t rarity = random.any_scale(4000);
  const RowKey moved_above = random.one_in(3) ? random.between(0, 20'000) : 1'000'000;
  std::set<RowKey> after;
  for (const RowKey row : expected) {
    if (random.one_in(rarity)) {
      removed.push_back(row);
    } else if (row > moved_above) {
      from.push_back(row);
      to.push_back(*after.insert(row + 7).first);
    } else {
      after.insert(row);
    }
  }
  std::set<RowKey> fresh;
  const RowKey least = random.one_in(2) || after.empty() ? 0 : *after.rbegin();
  for (std::size_t count = random.any_scale(1000) - 1; count > 0; --count) {
    const RowKey row = random.between(least, least + 10'000);
    if (after.insert(row).second) {
      fresh.insert(row);
    }
  }
  const std::vector added(fresh.begin(), fresh.end());
  rows.apply({0, removed, from, to, added, {}});
  expected = std::move(after);
}

} // namespace

TEST_CASE("keys keep their ids while they go from few of a dictionary to many, and back") {
  KeyTable table(std::array{Field{"Sym", Type::String}});
  const auto dictionary = std::make_shared<Dictionary>(true);
  std::vector<std::uint32_t> codes;
  Ids expected;
  for (const auto& [entries, keys] : {std::pair{5000U, 3U}, {5000U, 2000U}, {200'000U, 2010U}}) {
    while (dictionary->size() < entries) {
      dictionary->append(std::to_string(dictionary->size()));
    }
    for (auto id = static_cast<KeyTable::Id>(codes.size()); id < keys; ++id) {
      codes.push_back(entries - 1 - id);
      expected.push_back(id);
    }
    const Chunk all = coded(dictionary, codes);
    Ids ids(keys);
    table.find_or_add({&all, 1}, keys, ids.data());
    CHECK(ids == expected);
    CHECK(found(table, all) == expected);
    const std::vector<Value> others{"4998", "1", Value::null(Type::String)};
    CHECK(found(table, Chunk::of(Type::String, others)) == Ids{1, none, none});
  }
}

TEST_CASE("keys of two words stay apart, whichever of them is small") {
  KeyTable table(std::array{Field{"A", Type::Long}, Field{"B", Type::Long}});
  constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
  std::vector<Value> values{Value::null(Type::Long)};
  for (const std::int64_t value : {0L, 1L, -1L, (1L << 29) - 1, 1L << 29, least, least + 1}) {
    values.emplace_back(value);
  }
  std::array<std::vector<Value>, 2> columns;
  Ids expected;
  for (const Value& first : values) {
    for (const Value& second : values) {
      columns[0].push_back(first);
      columns[1].push_back(second);
      expected.push_back(static_cast<KeyTable::Id>(expected.size()));
    }
  }
  const std::array keys{Chunk::of(Type::Long, columns[0]), Chunk::of(Type::Long, columns[1])};
  Ids ids(expected.size());
  table.find_or_add(keys, ids.size(), ids.data());
  CHECK(ids == expected);
  table.find(keys, ids.size(), ids.data());
  CHECK(ids == expected);
}

TEST_CASE("find adds no key, and sees those added since it last missed") {
  const std::array fields{Field{"Sym", Type::String}};
  KeyTable table(fields);
  const auto dictionary = std::make_shared<Dictionary>(true);
  Chunk probe = coded(dictionary, {dictionary->append("a"), dictionary->append("b"), 0, 0});
  probe.set_null(3);
  CHECK(found(table, probe) == Ids{none, none, none, none});
  add(table, {"b", "z"});
  for (int repeat = 0; repeat < 2; ++repeat) {
    CHECK(found(table, probe) == Ids{none, 0, none, none});
  }
  CHECK(table.size() == 2);
  add(table, {nullptr, "a", ""});
  CHECK(found(table, probe) == Ids{3, 0, 4, 2});
  table.keep_only([](KeyTable::Id id) { return id >= 3; });
  CHECK(found(table, probe) == Ids{3, none, 4, none});
}

TEST_CASE("integer keys keep their ids as they close ranks, spread out and die") {
  for_each_seed(6, [](std::uint64_t seed) {
    Random random(seed);
    const std::array fields{Field{"Id", Type::Long}};
    KeyTable table(fields);
    std::map<std::optional<std::int64_t>, KeyTable::Id> expected;
    // Values wrap around, so that some seeds have both the least and the greatest long.
    const std::uint64_t centre = random.pick<std::uint64_t>({0, 1ULL << 63, (1ULL << 63) + 3000});
    for (int turn = 0; turn < 60; ++turn) {
      const auto reach =
          static_cast<std::int64_t>(random.any_scale(turn % 20 == 19 ? 1 << 30 : 9000));
      std::vector<Value> values(random.any_scale(1000));
      for (Value& value : std::span(values).subspan(random.below(2))) {
        value = static_cast<std::int64_t>(
            centre + static_cast<std::uint64_t>(random.between(-reach, reach)));
      }
      const Chunk keys = Chunk::of(Type::Long, values);
      const Ids before = found(table, keys);
      Ids ids(values.size());
      table.find_or_add({&keys, 1}, ids.size(), ids.data());
      const auto old = expected;
      for (std::size_t row = 0; row < ids.size(); ++row) {
        const auto key =
            values[row].is_null() ? std::nullopt : std::optional(values[row].as_long());
        require(before[row] == (old.contains(key) ? old.at(key) : none), "find is wrong");
        require(expected.emplace(key, ids[row]).first->second == ids[row], "an id changed");
      }
      REQUIRE(table.size() == expected.size());
      if (random.one_in(8)) {
        const std::size_t rarity = random.any_scale(5000);
        table.keep_only([&](KeyTable::Id id) { return id % rarity == 1; });
        std::erase_if(expected, [&](const auto& entry) { return entry.second % rarity != 1; });
      }
    }
  });
}

TEST_CASE("compound keys keep their ids on and off the grid") {
  for_each_seed(20, [](std::uint64_t seed) {
    Random random(seed);
    const std::array fields{Field{"Sym", Type::String}, Field{"Desk", Type::Int},
                            Field{"Day", Type::Long}};
    KeyTable table(fields);
    std::map<std::string, KeyTable::Id> expected;
    for (std::int64_t round = 0; round < 30; ++round) {
      const std::int64_t spread = round % 10 == 7 ? 1'000'000 : 3;
      std::array<std::vector<Value>, 3> values;
      std::vector<std::string> names(random.any_scale(500));
      for (std::string& name : names) {
        const std::array<Value, 3> key = {std::to_string(random.below(4)),
                                          random.between(0, spread),
                                          random.between(round - 12, round - 10)};
        for (std::size_t column = 0; column < key.size(); ++column) {
          values[column].push_back(random.one_in(9) ? Value() : key[column]);
          name += values[column].back().to_string() + "/";
        }
      }
      const std::array keys{Chunk::of(Type::String, values[0]), Chunk::of(Type::Int, values[1]),
                            Chunk::of(Type::Long, values[2])};
      Ids known(names.size());
      Ids wanted(names.size());
      table.find(keys, names.size(), known.data());
      std::ranges::transform(names, wanted.begin(), [&](const std::string& name) {
        return expected.contains(name) ? expected[name] : none;
      });
      REQUIRE(known == wanted);
      table.find_or_add(keys, names.size(), known.data());
      for (std::size_t row = 0; row < names.size(); ++row) {
        wanted[row] = expected.emplace(names[row], known[row]).first->second;
      }
      REQUIRE(known == wanted);
      REQUIRE(table.size() == expected.size());
      if (round % 10 == 9) {
        std::erase_if(expected, [](const auto& entry) { return entry.second > 10; });
        table.keep_only([](KeyTable::Id id) { return id <= 10; });
      }
    }
  });
}

TEST_CASE("several threads find keys at once, from dictionaries of their own") {
  const std::array fields{Field{"Sym", Type::String}};
  KeyTable table(fields);
  add(table, {"0", "1", "2"});
  std::array<int, 3> right{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(right.size());
    for (KeyTable::Id id = 0; id < right.size(); ++id) {
      threads.emplace_back([&, id] {
        const auto own = std::make_shared<Dictionary>(true);
        const std::uint32_t known = own->append(std::to_string(id));
        for (int turn = 0; turn < 1000; ++turn) {
          const Chunk probe = coded(own, {known, own->append("x" + std::to_string(turn))});
          right[id] += found(table, probe) == Ids{id, none} ? 1 : 0;
        }
      });
    }
  }
  CHECK(right == std::array{1000, 1000, 1000});
}

TEST_CASE("a key's rows stay in order as they grow from one to a list and a tree, and back") {
  for_each_seed(4, [](std::uint64_t seed) {
    Random random(seed);
    std::set<RowKey> expected;
    KeyRows rows;
    for (int turn = 0; turn < 100; ++turn) {
      edit_randomly(random, expected, rows);
      std::vector<RowKey> actual(rows.size());
      rows.copy(0, actual.size(), actual.data());
      REQUIRE(std::ranges::equal(actual, expected));
      if (!actual.empty()) {
        const std::size_t index = random.below(actual.size());
        REQUIRE(rows[index] == actual[index]);
        REQUIRE(rows.rank(actual[index]) == index);
      }
    }
  });
}

} // namespace tickgraph::harness
