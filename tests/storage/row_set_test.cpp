#include "storage/delta.hpp"
#include "storage/segments.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <limits>
#include <random>
#include <set>

namespace tickgraph {
namespace {

using Model = std::vector<RowKey>;

Model keys_of(const RowSet& rows) {
  const Array<RowKey> keys = rows.keys();
  return {keys.begin(), keys.end()};
}

/// Runs, scattered keys and dense patches, all within `span` of `base`.
Model random_keys(std::mt19937_64& random, RowKey base, std::uint64_t span) {
  Model keys;
  for (std::uint64_t pieces = random() % 12; pieces > 0; --pieces) {
    const std::uint64_t stride = std::array<std::uint64_t, 4>{1, 1, 3, 200}[random() % 4];
    std::uint64_t offset = random() % span;
    for (std::uint64_t left = random() % 900; left > 0 && offset < span;
         --left, offset += 1 + random() % stride) {
      keys.push_back(base + static_cast<RowKey>(offset));
    }
  }
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

template <class Algorithm> Model combine(Algorithm algorithm, const Model& a, const Model& b) {
  Model result;
  algorithm(a, b, std::back_inserter(result));
  return result;
}

Model walked(const RowSet& rows) {
  Model keys;
  for_each_run(rows, [&](Keys run) {
    REQUIRE((run.size() > 0 && run.size() <= block_rows));
    for (std::size_t index = 0; index < run.size(); ++index) {
      keys.push_back(run[index]);
    }
  });
  return keys;
}

void check_queries(const RowSet& rows, const Model& model, std::mt19937_64& random) {
  REQUIRE(rows.size() == model.size());
  REQUIRE(keys_of(rows) == model);
  REQUIRE(walked(rows) == model);
  for (int probe = 0; probe < 8 && !model.empty(); ++probe) {
    const std::size_t position = random() % model.size();
    const RowKey key = model[position];
    REQUIRE(rows.at(position) == key);
    REQUIRE(rows.rank(key) == position);
    const RowKey before = position == 0 ? -1 : model[position - 1];
    REQUIRE(rows.has_any(before + 1, key));
    REQUIRE((before + 1 == key || !rows.has_any(before + 1, key - 1)));
    const std::size_t count = std::min<std::size_t>(random() % 300, model.size() - position);
    REQUIRE(keys_of(rows.slice(position, count)) ==
            Model(model.data() + position, model.data() + position + count));
  }
}

} // namespace

TEST_CASE("a row set agrees with a sorted vector, and its copies never change") {
  constexpr std::uint64_t span = 400'000;
  for (const RowKey base : {RowKey{0}, std::numeric_limits<RowKey>::max() - RowKey{span - 1}}) {
    std::mt19937_64 random(static_cast<std::uint64_t>(base));
    RowSet rows;
    Model model;
    for (int round = 0; round < 90; ++round) {
      CAPTURE(round);
      const RowSet copy = rows;
      const Model copied = model;
      const Model other = random_keys(random, base, round % 3 == 0 ? 5000 : span);
      const RowSet others = RowSet::of(other);
      REQUIRE(keys_of(rows.intersect(others)) ==
              combine(std::ranges::set_intersection, model, other));
      REQUIRE(keys_of(others.minus(rows)) == combine(std::ranges::set_difference, other, model));
      if (round < 60 && random() % 4 != 0) {
        rows.insert(others);
        model = combine(std::ranges::set_union, model, other);
      } else {
        const RowSet gone = others.unite(RowSet::range(
            base + static_cast<RowKey>(random() % (span / 2)), round < 60 ? 900 : 40'000));
        model = combine(std::ranges::set_difference, model, keys_of(gone));
        REQUIRE(keys_of(rows.minus(gone)) == model);
        rows.remove(gone);
      }
      check_queries(rows, model, random);
      REQUIRE(keys_of(copy) == copied);
    }
  }
}

TEST_CASE("a tree of several levels grows and shrinks to nothing") {
  RowSet rows;
  for (RowKey residue = 0; residue < 4; ++residue) {
    RowSetBuilder keys;
    for (RowKey index = 0; index < 10'000; ++index) {
      keys.add((index * 4 + residue) * 1000);
    }
    rows.insert(keys.finish());
  }
  CHECK(rows.size() == 40'000);
  CHECK(rows.at(31'234) == 31'234'000);
  CHECK(rows.rank(31'234'001) == 31'235);
  while (rows.size() > 2000) {
    rows.remove(rows.slice(rows.size() / 3, 999));
  }
  CHECK(rows.first() == 0);
  CHECK(rows.last() == 39'999'000);
  rows.remove(RowSet::range(0, 40'000'000));
  CHECK(rows.empty());
}

TEST_CASE("a range of 2^62 keys costs no more than a small one") {
  constexpr std::size_t huge = std::size_t{1} << 62;
  RowSet rows = RowSet::range(5, huge);
  rows.remove(RowSet::range(1000, 10));
  CHECK(rows.size() == huge - 10);
  CHECK(rows.at(995) == 1010);
  CHECK(rows.rank(RowKey{1} << 61) == huge / 2 - 15);
}

TEST_CASE("a delta removes, then shifts, then adds") {
  RowSet rows = RowSet::of(Model{1, 2, 3, 70, 71, 200});
  Delta delta{.removed = RowSet::of(Model{2}), .added = RowSet::of(Model{3, 70})};
  delta.shifts.add({3, 3, -1});
  delta.shifts.add({60, 100, 63});
  delta.apply_to(rows);
  CHECK(keys_of(rows) == Model{1, 2, 3, 70, 133, 134, 200});
  CHECK(keys_of(delta.moved(rows).from) == Model{3, 70, 71});
  CHECK(keys_of(delta.shifts.undo(RowSet::of(Model{1, 2, 134}))) == Model{1, 3, 71});
}

TEST_CASE("segments cover their rows once, and start on blocks where they can") {
  const RowSet rows = RowSet::range(100, 3 * Segments::usual_rows);
  const Segments segments(rows);
  RowSetBuilder all;
  for (std::size_t index = 0; index < segments.size(); ++index) {
    CHECK((index == 0 || segments[index].first() % RowKey{block_rows} == 0));
    all.add_all(segments[index]);
  }
  CHECK(keys_of(all.finish()) == keys_of(rows));
}

TEST_CASE("a column set holds columns beyond its first word") {
  ColumnSet columns;
  columns.add(64);
  columns.add(200);
  CHECK((columns.has(64) && columns.has(200)));
  CHECK_FALSE((columns.has(0) || columns.has(128) || columns.has(256)));
}

} // namespace tickgraph
