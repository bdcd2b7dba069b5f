#include "tests/connectors/reading.hpp"
#include "tests/connectors/writing.hpp"
#include "tests/harness/seeds.hpp"

#include <tickgraph/data_index.hpp>

#include <fmt/core.h>

#include <cmath>
#include <limits>

// Filters on a file, under any settings, keep the rows that they keep in memory with every
// technique off.

namespace tickgraph::testing {
namespace {

using harness::Random;

/// Makes filters whose constants are at or beside the values of a table.
class Filters {
public:
  Filters(const Table& table, Random& random)
      : rows_(table.snapshot()), schema_(table.schema()), random_(random) {}

  Expressions next() {
    params.clear();
    Expressions filters;
    for (std::size_t count = 1 + random_.below(3) / 2; filters.size() < count;) {
      filters.emplace_back(random_.one_in(5) ? match() : condition(2));
    }
    if (random_.one_in(4)) {
      const Field& field = any_field();
      if (field.type == Type::Long || field.type == Type::Int) {
        // The second fails on rows that the first drops.
        filters.insert(filters.end(), {field.name + " != 0", "7 % " + field.name + " != 1"});
      }
    }
    if (random_.one_in(10)) {
      filters.back() = filters.back().with_serial();
    }
    return filters;
  }

  Params params;

private:
  const Field& any_field() { return schema_[random_.below(schema_.size())]; }

  std::string constant(const Field& field) {
    Value value = rows_.value(random_.below(rows_.size()), field.name);
    if (random_.one_in(12)) {
      value = field.type.is_number() && random_.one_in(2) ? Value(std::nan("")) : Value();
    } else if (!value.is_null() && field.type.is_number() && random_.one_in(3)) {
      value = value.as_double() + random_.pick<double>({-0.5, 0, 0.5, 1e30});
    } else if (!value.is_null() && field.type == Type::String && random_.one_in(3)) {
      value = value.as_string() + "a";
    }
    const std::string name = fmt::format("p{}", params.size());
    params[name] = value;
    return name;
  }

  std::string match() {
    const Field& field = any_field();
    std::string text = field.name + (random_.one_in(3) ? " not in " : " in ") + constant(field);
    for (std::size_t more = random_.pick<std::size_t>({0, 1, 8}); more > 0; --more) {
      text += ", " + constant(field);
    }
    return text;
  }

  std::string condition(int depth) {
    if (depth > 0 && random_.one_in(3)) {
      const std::string left = condition(depth - 1);
      const std::string right = condition(depth - 1);
      return fmt::format("{}({} {} {})", random_.one_in(3) ? "!" : "", left,
                         random_.one_in(2) ? "&&" : "||", right);
    }
    const Field& field = any_field();
    const std::string value = constant(field);
    const auto relation = random_.pick<std::string>({"==", "!=", "<", "<=", ">", ">="});
    if (random_.one_in(6)) {
      return field.type == Type::String
                 ? fmt::format("{}.startsWith((String) {})", field.name, value)
             : field.type == Type::Bool ? field.name
             : field.type.is_number()   ? fmt::format("1 / {} {} 0", field.name, relation)
                                        : fmt::format("isNull({})", field.name);
    }
    return random_.one_in(4) ? fmt::format("{} {} {}", value, relation, field.name)
                             : fmt::format("{} {} {}", field.name, relation, value);
  }

  Snapshot rows_;
  Schema schema_;
  Random& random_;
};

RuntimeOptions with_any_settings(Random& random) {
  RuntimeOptions options{.threads = 1 + random.below(3)};
  Settings& settings = options.settings;
  for (bool* flag :
       {&settings.disable_where_pushdown_parquet_row_group_metadata,
        &settings.disable_where_pushdown_dictionary, &settings.disable_where_pushdown_sorted_column,
        &settings.disable_where_pushdown_merged_tables, &settings.disable_where_pushdown_data_index,
        &settings.disable_parallel_where, &settings.force_parallel_where}) {
    *flag = random.one_in(4);
  }
  settings.dictionary_for_where_threshold = random.pick<double>({0, 0.25, 1, 1000});
  settings.data_index_for_where_threshold = random.pick<double>({0, 0.0625, 1});
  settings.parallel_where_rows_per_segment = random.pick<std::int64_t>({50, 1000, 1 << 16});
  settings.parallel_where_segments = random.pick<std::int64_t>({-1, -1, 3});
  return options;
}

RuntimeOptions with_nothing_on() {
  RuntimeOptions options{.threads = 1};
  options.settings.disable_where_pushdown_sorted_column = true;
  options.settings.disable_where_pushdown_merged_tables = true;
  options.settings.disable_parallel_where = true;
  return options;
}

/// The table as it is, or behind something that filters must be pushed through.
Table reshaped(const Table& table, std::uint64_t seed) {
  Random random(seed);
  const Field& field = table.schema()[random.below(table.schema().size())];
  const Table renamed = table.rename_columns("Renamed = " + field.name).move_columns_up("Renamed");
  Table sorted = field.type.is_vector() ? table
                 : random.one_in(2)     ? table.sort(field.name)
                                        : table.sort_descending(field.name);
  switch (random.below(6)) {
  case 0:
    return renamed.where("ii % 3 != 1");
  case 1:
    return sorted;
  case 2:
    return merge({table.tail(150), sorted, merge({table.head(7).select(), table})});
  default:
    return table;
  }
}

/// `expected` has the file's rows in memory.
void check_filters(const std::filesystem::path& file, const Table& expected, Random& random,
                   int count) {
  Runtime runtime(with_any_settings(random));
  const std::uint64_t shape = random.bits();
  const ParquetOptions options{expected.schema().names(),
                               random.pick<std::size_t>({0, std::size_t{1} << 20})};
  const Table lazy = reshaped(runtime.new_table(*open_parquet(file, options)), shape);
  const Table plain = reshaped(expected, shape);
  std::vector<DataIndex> indexes;
  for (const Field& field : lazy.schema()) {
    if (!field.type.is_vector() && random.one_in(4)) {
      indexes.push_back(data_index(lazy, field.name));
    }
  }
  Filters filters(plain, random);
  int compared = 0;
  for (int round = 0; compared < count; ++round) {
    REQUIRE(round < 100 * count);
    const Expressions chosen = filters.next();
    const Operation operation{random.one_in(6) ? "where_one_of" : "where", chosen.argument(),
                              filters.params};
    std::optional<Table> wanted;
    try {
      wanted = plain.apply(operation);
    } catch (const Error&) {
      continue;
    }
    std::string text = operation.name;
    for (const Expression& filter : chosen) {
      text += "; " + filter.text();
    }
    for (const auto& [name, value] : filters.params) {
      text += fmt::format("; {} = {}", name, value.to_string());
    }
    INFO(file.filename().string(), ": ", text);
    const Snapshot found = lazy.apply(operation).snapshot();
    REQUIRE(found.keys() == wanted->snapshot().keys());
    if (compared++ == 0) {
      REQUIRE(found.slice(0, 300).batch().rows() ==
              wanted->snapshot().slice(0, 300).batch().rows());
    }
  }
}

/// Values that stay close for a while, so that row groups differ in what they hold.
Batch awkward_rows(Random& random, std::size_t size) {
  constexpr auto most = std::numeric_limits<std::int64_t>::max();
  constexpr auto infinity = std::numeric_limits<double>::infinity();
  const std::vector<std::pair<Field, std::vector<Value>>> choices = {
      {{"L", Type::Long}, {-most - 1, -3, 0, 2, 8, (1L << 53), (1L << 53) + 1, most}},
      {{"B", Type::Byte}, {-128, -1, 0, 1, 127}},
      {{"U", Type::Int}, {0, 5, std::numeric_limits<std::int32_t>::max(), -2'000'000'000, -1}},
      {{"D", Type::Double}, {-infinity, -1.5, -0.0, 0.0, 4.0, std::nan(""), 1e300, infinity}},
      {{"F", Type::Float}, {-2.5F, 0.0F, 0.1F, std::nanf(""), 16'777'216.0F}},
      {{"S", Type::String}, {"", "a", "ab", "b", "z", "é"}},
      {{"T", Type::String},
       {"aaa00000000", "aaa00000001", "aab00000000", "abé0000000", "zzz99999999"}},
      {{"Y", Type::Bytes}, {Value::bytes("\x01"), Value::bytes("\x7f"), Value::bytes("\xff")}},
      {{"Flag", Type::Bool}, {false, true}},
      {{"Time", Type::Instant}, {Instant(Duration(-5)), Instant(), Instant(Duration(1L << 60))}},
  };
  std::vector<Column> columns;
  for (const auto& [field, known] : choices) {
    std::vector<Value> values;
    while (values.size() < size) {
      const std::size_t first = random.below(known.size());
      const std::size_t spread = std::min(1 + random.below(3), known.size() - first);
      const auto nulls = random.pick<std::size_t>({1, 8, size * size, size * size, size * size});
      for (std::size_t run = 1 + random.below(120); run > 0 && values.size() < size; --run) {
        values.push_back(random.one_in(nulls) ? Value() : known[first + random.below(spread)]);
      }
    }
    columns.push_back(Column::of(field.name, field.type, values));
  }
  return Batch(std::move(columns));
}

TEST_CASE("no technique changes the rows of awkward files") {
  harness::for_each_seed(120, [](std::uint64_t seed) {
    Random random(seed);
    Runtime reference(with_nothing_on());
    Table stored = reference.new_table(awkward_rows(random, 100 + random.below(400)));
    Layout layout{.group_rows = random.pick<std::size_t>({7, 30, 100}),
                  .statistics = !random.one_in(5),
                  .dictionaries = !random.one_in(5),
                  .dictionary_bytes = random.pick<std::int64_t>({12, 1 << 20}),
                  .unsigned_columns = {"U"},
                  .truncates = random.one_in(2)};
    if (random.one_in(3)) {
      layout.sorted_by = random.pick<std::string>({"L", "S", "D", "Time"});
      layout.descending = random.one_in(2);
      stored = layout.descending ? stored.sort_descending(layout.sorted_by)
                                 : stored.sort(layout.sorted_by);
    }
    const Scratch scratch;
    std::string partition;
    if (random.one_in(3)) {
      partition = "Part = ii < 60 ? 0L : ii < 90 ? 5L : NULL_LONG";
      const Batch rows = stored.snapshot().batch();
      write_as(scratch / "rows/Part=0/a.parquet", rows.slice(0, 60), layout);
      write_as(scratch / "rows/Part=5/a.parquet", rows.slice(60, 30), layout);
      write_as(scratch / "rows/Part=__HIVE_DEFAULT_PARTITION__/a.parquet",
               rows.slice(90, rows.size() - 90), layout);
    } else {
      write_as(scratch / "rows/a.parquet", stored.snapshot().batch(), layout);
    }
    Table expected = stored.update("U = U < 0 ? U + 4294967296L : (long) U").select();
    expected = partition.empty() ? expected : expected.update(partition);
    check_filters(scratch / "rows", expected, random, 25);
  });
}

TEST_CASE("no technique changes the rows of other writers' files" * needs_shared_data()) {
  Runtime reference(with_nothing_on());
  std::size_t files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(shared_data / "parquet")) {
    // All but the columns that have values which no column type holds.
    Table table = reference.new_table(*open_parquet(entry.path()));
    if (table.schema().find("unsigned_int64")) {
      table = table.drop_columns("unsigned_int64");
    } else if (entry.path().filename() == "int96_from_spark.parquet") {
      CHECK_THROWS_WITH((void)table.where("a > '2024-01-01T00:00Z'"),
                        doctest::Contains("column 'a'"));
      continue;
    }
    const Table expected = table.select();
    harness::for_each_seed(4, [&](std::uint64_t seed) {
      Random random(seed + 1000 * entry.file_size());
      check_filters(entry.path(), expected, random, 12);
    });
    ++files;
  }
  CHECK(files >= 21);
}

} // namespace
} // namespace tickgraph::testing
