#include "tests/harness/values.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tickgraph::harness {
namespace {

template <class T> using Limits = std::numeric_limits<T>;

template <class T> T any_integer(Random& random) {
  static const std::vector<T> edges{Limits<T>::min(), Limits<T>::min() + 1, Limits<T>::max() - 1,
                                    Limits<T>::max()};
  if (random.one_in(2)) {
    return static_cast<T>(random.between(-2, 2));
  }
  return random.one_in(2) ? random.pick(edges) : static_cast<T>(random.bits());
}

template <class T> T not_finite(Random& random) {
  return random.pick<T>({Limits<T>::quiet_NaN(), -Limits<T>::quiet_NaN(), Limits<T>::infinity(),
                         -Limits<T>::infinity()});
}

template <class T> T any_floating(Random& random) {
  static const std::vector<T> edges{0, 1, Limits<T>::denorm_min(), Limits<T>::min(),
                                    Limits<T>::max()};
  if (random.one_in(12)) {
    return not_finite<T>(random);
  }
  const T magnitude =
      random.one_in(2) ? random.pick(edges) : static_cast<T>(random.between(0, 999)) / 7;
  return random.one_in(2) ? magnitude : -magnitude;
}

double any_price(Random& random) {
  if (random.one_in(150)) {
    return not_finite<double>(random);
  }
  if (random.one_in(40)) {
    return random.pick<double>({1e40, -1e40, 1e20, 1e9, 1e-20, 1e-100, 0.0, -0.0});
  }
  return static_cast<double>(random.between(-2000, 9000)) / 100;
}

/// Mostly a shared prefix and a short tail, which comparisons of a few leading bytes get wrong.
std::string any_text(Random& random, const std::vector<std::string>& tails) {
  static const std::vector<std::string> prefixes{
      "", "", "a", "1234567", "12345678", "1234567812345678", std::string(300, 'x')};
  std::string text = random.pick(prefixes);
  for (std::size_t count = random.below(3); count > 0; --count) {
    text += random.pick(tails);
  }
  return text;
}

Value any_string(Random& random) {
  static const std::vector<std::string> tails{"a",      "B",      std::string(1, '\0'),
                                              "\u00e9", "\uff5e", "\U0001f600"};
  return any_text(random, tails);
}

Value any_bytes(Random& random) {
  static const std::vector<std::string> tails{std::string(1, '\0'), "\x01", "\x7f", "\x80", "\xff"};
  return Value::bytes(any_text(random, tails));
}

Value any_vector(Random& random) {
  std::vector<Value> items(random.below(4));
  for (Value& item : items) {
    item = random.one_in(4) ? Value() : Value(any_integer<std::int64_t>(random));
  }
  return Value::vector(Type::Long, std::move(items));
}

struct Definition {
  Field field;
  /// `serial` counts the values drawn so far.
  Value (*draw)(Random& random, std::int64_t serial);
  bool nullable = true;
};

template <Type::Scalar type, class Cell> Value any_cell(Random& random, std::int64_t /*serial*/) {
  return Value::from_cell(type, any_integer<Cell>(random));
}

std::int64_t recent_id(Random& random, std::int64_t serial) {
  return serial / 2 + random.between(0, 5);
}

constexpr std::size_t scalar_count = 14;

const std::vector<Definition>& definitions() {
  using std::int64_t;
  static const std::vector<Definition> all{
      {{"BoolCol", Type::Bool}, [](Random& random, int64_t) { return Value(random.one_in(2)); }},
      {{"ByteCol", Type::Byte}, any_cell<Type::Byte, std::int8_t>},
      {{"ShortCol", Type::Short}, any_cell<Type::Short, std::int16_t>},
      {{"IntCol", Type::Int}, any_cell<Type::Int, std::int32_t>},
      {{"LongCol", Type::Long}, any_cell<Type::Long, int64_t>},
      {{"FloatCol", Type::Float},
       [](Random& random, int64_t) { return Value(any_floating<float>(random)); }},
      {{"DoubleCol", Type::Double},
       [](Random& random, int64_t) { return Value(any_floating<double>(random)); }},
      {{"CharCol", Type::Char},
       [](Random& random, int64_t) {
         return Value(random.pick<char32_t>({0, 'A', 'a', 0xe9, 0xffff, 0x1f600, 0x10ffff}));
       }},
      {{"StringCol", Type::String}, [](Random& random, int64_t) { return any_string(random); }},
      {{"BytesCol", Type::Bytes}, [](Random& random, int64_t) { return any_bytes(random); }},
      {{"InstantCol", Type::Instant}, any_cell<Type::Instant, int64_t>},
      {{"DateCol", Type::Date}, any_cell<Type::Date, std::int16_t>},
      {{"TimeCol", Type::TimeOfDay},
       [](Random& random, int64_t) {
         return Value::from_cell(Type::TimeOfDay,
                                 random.pick<int64_t>({0, 1, 1L << 32, 86'399'999'999'999}));
       }},
      {{"DurationCol", Type::Duration}, any_cell<Type::Duration, int64_t>},

      {{"VectorCol", Type::vector_of(Type::Long)},
       [](Random& random, int64_t) { return any_vector(random); }},
      {{"Sym", Type::String},
       [](Random& random, int64_t) {
         // Skewed, so that the rare keys come and go.
         const std::size_t rank = random.any_scale(12) - 1;
         return Value(rank == 3 ? "" : std::string(1, static_cast<char>('a' + rank)));
       }},
      {{"Bucket", Type::Int},
       [](Random& random, int64_t) { return Value(static_cast<int>(random.any_scale(8)) - 2); }},
      {{"Id", Type::Long},
       [](Random& random, int64_t serial) { return Value(recent_id(random, serial)); }},
      {{"Name", Type::String},
       [](Random& random, int64_t serial) {
         return Value("order-" + std::to_string(recent_id(random, serial)));
       }},
      {{"Essay", Type::String},
       [](Random& random, int64_t serial) {
         return Value(std::string(200, 'e') + std::to_string(recent_id(random, serial)));
       }},
      {{"Qty", Type::Long},
       [](Random& random, int64_t) { return Value(random.between(-100, 100)); }},
      {{"Price", Type::Double}, [](Random& random, int64_t) { return Value(any_price(random)); }},
      {{"Weight", Type::Double},
       [](Random& random, int64_t) {
         return Value(static_cast<double>(random.between(-2, 9)) / 4);
       }},
      {{"Random", Type::Long},
       [](Random& random, int64_t) { return Value(random.between(0, 1'000'000)); },
       false},
      {{"Rising", Type::Long}, [](Random&, int64_t serial) { return Value(serial); }, false},
      {{"Falling", Type::Long}, [](Random&, int64_t serial) { return Value(-serial); }, false},
      {{"HotSpot", Type::Long},
       [](Random& random, int64_t serial) {
         // Closes in on zero from both sides, so each value lands between the last ones.
         const int64_t distance = 1'000'000'000 - serial;
         return Value(random.one_in(2) ? distance : -distance);
       },
       false},
  };
  return all;
}

std::size_t definition_of(const std::string& name) {
  const auto& all = definitions();
  const auto found = std::ranges::find(all, name, [](const auto& one) { return one.field.name; });
  if (found == all.end()) {
    throw std::invalid_argument("the harness has no column " + name);
  }
  return found - all.begin();
}

} // namespace

Schema schema_of(const std::vector<std::string>& columns) {
  std::vector<Field> fields;
  fields.reserve(columns.size());
  for (const std::string& name : columns) {
    fields.push_back(definitions()[definition_of(name)].field);
  }
  return fields;
}

std::vector<std::string> scalar_columns() {
  std::vector<std::string> names;
  for (const Definition& definition : std::span(definitions()).first(scalar_count)) {
    names.push_back(definition.field.name);
  }
  return names;
}

RowMaker::RowMaker(Schema schema, std::uint64_t seed) : schema_(std::move(schema)), random_(seed) {
  for (const Field& field : schema_) {
    const std::size_t definition = definition_of(field.name);
    const bool nullable = definitions()[definition].nullable;
    columns_.push_back({definition, nullable ? random_.pick<std::size_t>({0, 2, 8, 8, 100}) : 0});
  }
}

Row RowMaker::row() {
  Row row;
  row.reserve(columns_.size());
  while (row.size() < columns_.size()) {
    row.push_back(value(row.size()));
  }
  return row;
}

Value RowMaker::value(std::size_t column) {
  ColumnState& state = columns_[column];
  if (state.null_rarity != 0 && random_.one_in(state.null_rarity)) {
    return Value::null(schema_[column].type);
  }
  return definitions()[state.definition].draw(random_, state.drawn++);
}

Batch RowMaker::batch(const std::vector<Row>& rows) {
  std::vector<Column> columns;
  for (const Field& field : schema_) {
    std::vector<Chunk> chunks;
    for (std::span rest(rows); !rest.empty(); rest = rest.subspan(chunks.back().size())) {
      const std::size_t size = random_.one_in(3) ? 1 + random_.below(rest.size()) : rest.size();
      chunks.push_back(chunk(columns.size(), rest.first(size)));
    }
    columns.emplace_back(field.name, field.type, chunks);
  }
  return Batch(std::move(columns));
}

Chunk RowMaker::chunk(std::size_t column, std::span<const Row> rows) {
  ColumnState& state = columns_[column];
  const auto filler = [&] { return definitions()[state.definition].draw(random_, state.drawn); };
  const std::size_t offset = random_.one_in(4) ? random_.below(4) : 0;
  std::vector<Value> values;
  values.reserve(offset + rows.size());
  std::generate_n(std::back_inserter(values), offset, filler);
  for (const Row& row : rows) {
    values.push_back(row[column].is_null() ? filler() : row[column]);
  }
  Chunk whole = Chunk::of(schema_[column].type, values);
  if (whole.type().is_coded()) {
    whole = recode(whole, state.codes);
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row][column].is_null()) {
      whole.set_null(offset + row);
    }
  }
  return whole.slice(offset, rows.size());
}

Chunk RowMaker::recode(const Chunk& chunk, Codes& codes) {
  if (!codes.dictionary || random_.one_in(4)) {
    codes = {std::make_shared<Dictionary>(random_.one_in(2)), {{"", 0}}};
  }
  Chunk result(chunk.type(), chunk.size(), codes.dictionary);
  for (std::size_t row = 0; row < chunk.size(); ++row) {
    const auto [entry, is_new] = codes.known.try_emplace(std::string(chunk.text(row)));
    if (is_new || (!codes.dictionary->is_distinct() && random_.one_in(2))) {
      entry->second = codes.dictionary->append(entry->first);
    }
    result.mutable_cells<std::uint32_t>()[row] = entry->second;
  }
  return result;
}

} // namespace tickgraph::harness
